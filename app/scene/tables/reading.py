"""How a file is to be read, what comes of it, and the question that is asked where it is ambiguous."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ....geometry.arrays import Floats, Indices
from ..document import Scene
from ..wording import counted

ROWS, COLUMNS = "rows", "columns"
NO_LABELS = "none"
MAX_NUMBERS = 25_000_000
# The variable that marks our own NPZ and MAT files, whose `labels` were computed and are not the truth.
OWN_MARK = "conescope_format"

Answer = dict[str, Any]  # some fields of a Reading


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What the user has said about a file. A column is given by its name, or by its number in messages."""

    points_in: str | None = None  # ROWS or COLUMNS
    variable: str | None = None  # or a sheet
    labels: str | None = None  # a variable, a column or NO_LABELS
    keep: Sequence[str] = ()  # columns that are coordinates, whatever they look like
    skip: Sequence[str] = ()  # columns that are not
    header: bool | None = None  # whether a first row of numbers names the columns
    decimal_comma: bool = False  # true where 1,234 is known to be less than 2

    def __post_init__(self) -> None:
        if self.points_in not in (None, ROWS, COLUMNS):
            raise ValueError(f"points_in must be {ROWS!r} or {COLUMNS!r}, not {self.points_in!r}.")
        for field, given in (("keep", self.keep), ("skip", self.skip)):
            object.__setattr__(self, field, (given,) if isinstance(given, str | int) else tuple(given))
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
    coordinates: frozenset[int] = frozenset()  # the columns of a table that were used, from 0

    def __str__(self) -> str:
        return f"{self.size}, {self.origin}"

    @property
    def size(self) -> str:
        return size_text(*self.points.shape)

    @property
    def origin(self) -> str:
        source = f"the {self.points_in}" + f" of {self.variable}" * bool(self.variable)
        if self.trajectories:
            where = f" in {self.variable}" * bool(self.variable)
            source = f"the trajectories{where}, over {counted(self.points.shape[1] // 2, 'frame')}"
        told = f"from {source}"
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
    """A file that can be read in several ways. `answers` maps each, in words, to the options for it."""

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


def size_text(count: int, dimension: int) -> str:
    return f"{counted(count, 'point')} in {counted(dimension, 'dimension')}"


def listed(names: Iterable[str], between: str = ", ", most: int = 8) -> str:
    every = list(names)
    return between.join(every[:most]) + f"{between}…" * (len(every) > most)


def check_count(count: int) -> None:
    if count > MAX_NUMBERS:
        raise ValueError(f"The points have more than the limit of {MAX_NUMBERS:,} numbers. Use fewer points.")
