"""How a file is to be read, what comes of it, and the question that is asked where it is ambiguous."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ....geometry.arrays import Floats, Indices
from ....geometry.counting import counted
from ..document import Scene
from .column_names import plain_name
from .excerpt import Excerpt

ROWS, COLUMNS = "rows", "columns"
ROW, COLUMN = "row", "column"
NO_LABELS = "none"
# The variable that marks our own NPZ and MAT files, whose `labels` were computed and are not the truth.
OWN_MARK = "conescope_format"

Answer = dict[str, Any]  # some fields of a Reading

_ROW_OPTION = re.compile(r"(?:row|line) ?(\d{1,9})", re.IGNORECASE)


class Place(NamedTuple):
    """A row or a column, counted from 1 as in messages. The rows of a table are the lines of its file."""

    kind: str  # ROW or COLUMN
    number: int

    def __str__(self) -> str:
        return f"{self.kind} {self.number}"

    @property
    def option(self) -> str:
        """What `keep` and `skip` call it."""
        return str(self) if self.kind == ROW else str(self.number)


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What the user has said about a file. A column is given by its name, or by its number in messages."""

    points_in: str | None = None  # ROWS or COLUMNS
    variable: str | None = None  # or a sheet
    labels: str | None = None  # a variable, a column, a row's number or NO_LABELS
    keep: Sequence[str] = ()  # columns, or rows as "row 9", that are part of the points, however they look
    skip: Sequence[str] = ()  # those that are not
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
    unused: frozenset[Place] = frozenset()  # the rows and columns that are no part of the points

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
            moment=self.points.shape[1] // 4 * self.trajectories,  # half way, so that a still has trails
        )


class CellError(ValueError):
    """A fault at some place in a file."""

    def __init__(self, message: str, excerpt: Excerpt | None = None) -> None:
        super().__init__(message)
        self.excerpt = excerpt

    def asking(self, answers: dict[str, Answer]) -> "AmbiguousFile":
        """The same, as a question. One that names a column is about all of it."""
        shown = self.excerpt
        return AmbiguousFile(
            str(self), answers, shown._replace(row=None) if shown and shown.column else shown
        )


class AmbiguousFile(ValueError):  # noqa: N818
    """A file that can be read in several ways. `answers` maps each, in words, to the options for it."""

    def __init__(self, question: str, answers: dict[str, Answer], excerpt: Excerpt | None = None) -> None:
        super().__init__(question, answers)
        self.question, self.answers, self.excerpt = question, answers, excerpt

    def __str__(self) -> str:
        return self.worded(lambda name, value: f"{name}={value!r}")

    def worded(self, option: Callable[[str, Any], str]) -> str:
        ways = (
            f"{' '.join(option(*each) for each in answer.items())} for {meaning}"
            for meaning, answer in self.answers.items()
        )
        return f"{self.question} Give {listed(ways, '; or ')}."


def given_rows(options: Sequence[str]) -> set[int]:
    return {int(found[1]) for found in map(_ROW_OPTION.fullmatch, options) if found}


def places(options: Sequence[str], columns: Sequence[str]) -> set[Place]:
    """The rows and columns that `keep` or `skip` gives, where the columns have these names."""
    named = [each for each in options if not _ROW_OPTION.fullmatch(each)]
    return {Place(ROW, number) for number in given_rows(options)} | {
        Place(COLUMN, position(each, columns, COLUMN) + 1) for each in named
    }


def position(wanted: str, names: Sequence[str], kind: str) -> int:
    """The index of the row or column with this name, or this number counted from 1."""
    if wanted.isdecimal():
        if 1 <= int(wanted) <= len(names):
            return int(wanted) - 1
    else:
        for same in (str, str.casefold, plain_name):
            if same(wanted) and same(wanted) in (known := [same(name) for name in names]):
                return known.index(same(wanted))
    either = "its name, or " * any(names)
    raise ValueError(f"There is no {kind} {wanted!r}. Give {either}a number from 1 to {len(names)}.")


def check_rows(numbers: set[int], count: int) -> None:
    if beyond := [number for number in numbers if not 1 <= number <= count]:
        raise ValueError(f"There is no row {min(beyond)}. Give a number from 1 to {count}.")


def size_text(count: int, dimension: int) -> str:
    return f"{counted(count, 'point')} in {counted(dimension, 'dimension')}"


def listed(names: Iterable[str], between: str = ", ", most: int = 8) -> str:
    every = list(names)
    return between.join(every[:most]) + f"{between}…" * (len(every) > most)
