"""Rows and columns of numbers, in a table or an array, that may be numbering, labels or totals."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ....geometry.arrays import Floats, Indices
from .reading import COLUMN, COLUMNS, NO_LABELS, ROW, AmbiguousFile, Answer, CellError, Place, Reading
from .summaries import MOST_SUMMARIES, count_summaries

_FEW_CLASSES = 20
_HEAD = 32  # points
_SAMPLE = 10_000  # numbers


@dataclass(frozen=True)
class Matrix:
    """The numbers that are about to be taken as points."""

    points: Floats
    way: str
    rows: Sequence[int] | Indices  # their numbers in the file
    columns: Sequence[int] | Indices
    sure: Container[Place]  # what the user or a name has settled
    reading: Reading
    fault: Callable[[Place, str], CellError]
    named: bool = False  # whether a header names the first coordinate

    @np.errstate(over="ignore")
    def ask_if_doubtful(self) -> None:
        points = self.points
        across, along = (ROW, COLUMN) if self.way == COLUMNS else (COLUMN, ROW)
        closing = self.closing(along)
        self.ask_about_summaries(closing[len(closing) - count_summaries(points, len(closing)) :])
        first, headed = self.place(along, 0), self.named or self.reading.header is not None
        if not headed and first not in self.sure and _starts_with_heading(points):
            fault = self.fault(first, f"This {along} could be a heading or a point.")
            raise fault.asking(self._answers([first], "a heading to leave out", "a point"))
        for axis in self._whole_axes():
            if (place := self.place(across, axis)) not in self.sure:
                self._ask_about_axis(place, points[:, axis], np.delete(points, axis, 1), not axis)

    def place(self, kind: str, position: int) -> Place:
        return Place(kind, int((self.rows if kind == ROW else self.columns)[position]))

    def closing(self, kind: str) -> list[Place]:
        """The last few rows or columns, after any that is sure, and never the first."""
        found: list[Place] = []
        for back in range(1, min(MOST_SUMMARIES + 1, len(self.rows if kind == ROW else self.columns))):
            if (place := self.place(kind, -back)) in self.sure:
                break
            found.insert(0, place)
        return found

    def ask_about_summaries(self, places: list[Place], name: str = "") -> None:
        if places:
            first, more = places[0], len(places) - 1
            part = "point" if (first.kind == COLUMN) == (self.way == COLUMNS) else "coordinate"
            which = f"This {first.kind}" + f" and {more} more" * bool(more)
            problem = f"{which} could sum up the others" + f", as {name!r} suggests" * bool(name)
            answers = self._answers(places, "a summary to leave out", f"{part}s" if more else f"a {part}")
            raise self.fault(first, f"{problem}.").asking(answers)

    def _answers(self, places: list[Place], skipped: str, kept: str) -> dict[str, Answer]:
        options, reading = [place.option for place in places], self.reading
        return {skipped: {"skip": (*reading.skip, *options)}, kept: {"keep": (*reading.keep, *options)}}

    def _whole_axes(self) -> list[int]:
        """The axes of whole numbers that are at an end, or are the only one."""
        last, head = self.points.shape[1] - 1, self.points[:_HEAD]
        whole = np.flatnonzero((head == np.rint(head)).all(axis=0)).tolist() if last else []
        return [
            axis
            for axis in whole
            if (axis in (0, last) or len(whole) == 1) and is_whole(self.points[:, axis])
        ]

    def _ask_about_axis(self, place: Place, values: Floats, others: Floats, first: bool) -> None:
        """Whole numbers are often, but not always, an index or labels."""
        if is_whole(others):
            numbering = len(values) >= 8 and counts_up(values) and not _is_orderly(others)
            labels = _may_be_labels(values) and _stands_out(values, others)
        elif np.allclose(np.hypot(values, np.hypot.reduce(others, axis=1)), 1, atol=0.01):
            return  # unit vectors, some of them along this axis
        elif not others[values != 0].any():
            return  # a line along this axis, beside a subspace across it
        else:
            numbering = counts_up(values) or (first and _are_identifiers(values, self.named))
            labels = _may_be_labels(values)
        if numbering or (labels and not _is_layered(values, others)):
            meaning = "labels" if labels else f"{ROW if place.kind == COLUMN else COLUMN} numbers"
            fault = self.fault(place, f"This {place.kind} could be {meaning} or a coordinate.")
            raise question(fault, place, self.reading, labels)


def question(fault: CellError, place: Place, reading: Reading, labels: bool) -> AmbiguousFile:
    """Asks whether the row or column is a coordinate."""
    way = {"points_in": COLUMNS} if place.kind == ROW else {}
    answers: dict[str, Answer] = {}
    if labels and reading.labels in (None, NO_LABELS):
        answers["true labels"] = way | {"labels": str(place.number)}
    answers[f"a {place.kind} to leave out"] = {"skip": (*reading.skip, place.option)}
    answers["a coordinate"] = {"keep": (*reading.keep, place.option)}
    return fault.asking(answers)


def is_whole(values: Floats) -> bool:
    return bool(values.flat[0].is_integer() and (values == np.rint(values)).all())


def counts_up(values: Floats) -> bool:
    return bool(
        len(values) >= 4 and 0 <= values[0] == values[1] - 1 and (values[1:] == values[:-1] + 1).all()
    )


def _are_identifiers(values: Floats, named: bool) -> bool:
    """All different. Under a name they are as likely to be measured, unless they are in order too."""
    if len(values) < 6 or values.min() < 0:
        return False
    return bool((np.diff(values) > 0).all()) if named else len(np.unique(values)) == len(values)


def _may_be_labels(values: Floats) -> bool:
    """A few values that repeat, or many that repeat and leave few gaps."""
    distinct = np.unique(values)
    if len(values) < 4 or not 1 < len(distinct) <= len(values) // 2:
        return False
    return bool(len(distinct) <= _FEW_CLASSES or distinct[-1] <= distinct[0] + 2 * len(distinct))


def _is_orderly(others: Floats) -> bool:
    """Whether each column only rises or only falls, as along a line or the moment curve."""
    return bool(((others[1:] >= others[:-1]).all(axis=0) | (others[1:] <= others[:-1]).all(axis=0)).all())


def _stands_out(values: Floats, others: Floats) -> bool:
    """Whether whole numbers take far fewer values than those beside them, as the labels of images do."""
    sample = others[:: max(1, others.size // _SAMPLE)]
    return len(np.unique(sample)) >= max(_FEW_CLASSES, 5 * len(np.unique(values)))


def _is_layered(values: Floats, others: Floats) -> bool:
    """Whether the same points come again with other values, as in a grid or a prism."""
    rows = list(map(bytes, np.ascontiguousarray(others + 0.0)))
    return len(set(zip(rows, values.tolist(), strict=True))) >= 2 * len(set(rows))


def _starts_with_heading(points: Floats) -> bool:
    """Whether the first point is unlike the next, and is an even scale or tells how many follow."""
    count, dimension = points.shape
    if count < 5 or dimension < 2:
        return False
    first = points[0].tolist()
    if first[0] == count - 1 and first[1] in (0, dimension):
        return not is_whole(points[1])
    if dimension < 5 and not (dimension > 2 and first == list(range(dimension)) and not is_whole(points[1])):
        return False
    return _is_scale(first) and not _is_scale(points[1].tolist())


def _is_scale(values: list[float]) -> bool:
    step = values[1] - values[0]
    return step > 0 and all(abs(after - before - step) < step / 1000 for before, after in pairwise(values))
