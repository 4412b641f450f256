"""How a file is to be read, what comes of it, and the question that is asked where it is ambiguous."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from ....geometry.arrays import Floats, Indices
from ..document import Scene
from ..wording import counted

ROWS, COLUMNS = "rows", "columns"
NO_LABELS = "none"
MAX_MEGABYTES = 200
MAX_BYTES = MAX_MEGABYTES * 10**6
MAX_NUMBERS = 25_000_000
# The variable that marks our own NPZ and MAT files, whose `labels` were computed and are not the truth.
OWN_MARK = "conescope_version"

Answer = dict[str, Any]  # some fields of a Reading


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What the user has said about a file. A column is given by its name, or by its number in messages."""

    points_in: str | None = None  # ROWS or COLUMNS
    variable: str | None = None  # or a sheet
    labels: str | None = None  # a variable, a column or NO_LABELS
    keep: tuple[str, ...] = ()  # columns that are coordinates, whatever they look like
    skip: tuple[str, ...] = ()  # columns that are not
    header: bool | None = None  # whether a first row of numbers names the columns
    decimal_comma: bool = False  # true where 1,234 is known to be less than 2

    def __post_init__(self) -> None:
        if self.points_in not in (None, ROWS, COLUMNS):
            raise ValueError(f"points_in must be {ROWS!r} or {COLUMNS!r}, not {self.points_in!r}.")
        for name in (self.variable, self.labels, *self.keep, *self.skip):
            if not isinstance(name, str | None):
                raise ValueError(f"Give {name!r} as text: a name, or a number as in messages, such as '1'.")


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """Points, with what their file says about them. `str` tells how it was read."""

    points: Floats
    truth: Indices | None = None  # −1 where a point has no label
    classes: tuple[str, ...] = ()  # what each true label was called, if not by its number
    names: tuple[str, ...] = ()
    trajectories: bool = False
    points_in: str = ROWS
    guessed: bool = False  # whether nothing but the shape says so
    variable: str = ""
    labels: str = ""  # where the true labels come from
    left_out: tuple[str, ...] = ()

    def __str__(self) -> str:
        count, dimension = self.points.shape
        source = f"the {self.points_in}" + f" of {self.variable}" * bool(self.variable)
        if self.trajectories:
            source = f"the trajectories in {self.variable}, over {counted(dimension // 2, 'frame')}"
        told = f"{counted(count, 'point')} in {counted(dimension, 'dimension')}, from {source}"
        told += " (judging by the shape)" * self.guessed
        told += ", with names" * bool(self.names)
        told += f", with true labels from {self.labels}" * (self.truth is not None)
        return f"{told}." + f" Left out: {listed(self.left_out)}." * bool(self.left_out)

    def scene(self, title: str = "") -> Scene:
        return replace(
            Scene.of(self.points, title),
            truth=self.truth,
            classes=self.classes,
            names=self.names,
            trajectories=self.trajectories,
        )


class AmbiguousFile(ValueError):  # noqa: N818
    """A file that can be read in several ways. `answers` maps each, in words, to the options that choose it."""

    def __init__(self, question: str, answers: dict[str, Answer]) -> None:
        super().__init__(question, answers)
        self.question, self.answers = question, answers

    def __str__(self) -> str:
        return self.worded(lambda name, value: f"{name}={value!r}")

    def worded(self, option: Callable[[str, Any], str]) -> str:
        ways = (
            f"{' '.join(option(*each) for each in answer.items())} for {meaning}"
            for meaning, answer in self.answers.items()
        )
        return f"{self.question} Give {listed(ways, '; or ')}."


class TooLargeError(ValueError):
    """A file that is past a limit, though it may be sound."""


def listed(names: Iterable[str], between: str = ", ", most: int = 8) -> str:
    every = list(names)
    return between.join(every[:most]) + f"{between}…" * (len(every) > most)


def check_size(size: int, what: str = "This") -> None:
    if size > MAX_BYTES:
        raise TooLargeError(f"{what} is larger than the limit of {MAX_MEGABYTES} MB. Use fewer points.")


def check_count(count: int) -> None:
    if count > MAX_NUMBERS:
        raise ValueError(f"An array has more than the limit of {MAX_NUMBERS:,} numbers. Use fewer points.")
