"""One try at reading a points file for the window, and the other ways that the user could choose."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ...solver.validation import as_points
from .document import Scene
from .method import first_look
from .points_file import Contents
from .tables.excerpt import Excerpt
from .tables.reading import (
    COLUMN,
    COLUMNS,
    ROW,
    AmbiguousFile,
    CellError,
    Dataset,
    Place,
    Reading,
    given_rows,
)
from .tables.variables import matrices, points_variable, shape_text, vectors

_MOST_OFFERED = 300  # rows or columns, from each end
_SURE_DIMENSIONS = 4  # nobody means 3 points in 300 dimensions


@dataclass(frozen=True, eq=False)
class Opening:
    """It has either `data` or a `problem`. The other fields map what to show to what a Reading takes."""

    contents: Contents
    reading: Reading
    data: Dataset | None
    problem: ValueError | None
    variables: dict[str, str]
    labels: dict[str, str]
    parts: dict[str, Place]  # the rows and columns that can be kept or skipped

    @property
    def name(self) -> str:
        return self.contents.path.name if self.contents.path else "the pasted text"

    @property
    def settled(self) -> bool:
        """Whether the points can be opened without asking."""
        data = self.data
        return data is not None and not (data.guessed and data.points.shape[1] > _SURE_DIMENSIONS)

    @property
    def hopeless(self) -> bool:
        """Whether it failed, and there is nothing else to choose."""
        others = isinstance(self.problem, AmbiguousFile) or max(len(self.variables), len(self.parts)) > 1
        return self.problem is not None and not others

    @property
    def excerpt(self) -> Excerpt | None:
        return _excerpt(self.problem)

    @cached_property
    def scene(self) -> Scene:
        """This may be slow, since the form is chosen from the points."""
        assert self.data is not None
        path = self.contents.path
        scene = self.data.scene(path.stem if path else "Pasted points")
        return first_look(replace(scene, description=f"Read from {self.name}: {self.data}"))


def try_reading(contents: Contents, reading: Reading) -> Opening:
    data, problem = None, None
    try:
        data = contents.read(reading)
        as_points(data.points)  # the solver's limits
    except ValueError as error:
        data, problem = None, error
    names, rows, width = _extent(contents, reading)
    by_columns = (data.points_in if data else reading.points_in) == COLUMNS
    titles = {at: f" ({name[:30]})" for at, name in enumerate(names, start=1) if name}
    columns = {f"column {at}{titles.get(at, '')}": Place(COLUMN, at) for at in _ends(range(1, width + 1))}
    # Rows that are points are too many to offer, apart from one at fault and any that were chosen.
    faulty = _excerpt(problem)
    special = given_rows((*reading.keep, *reading.skip)) | ({faulty.row} if faulty and faulty.row else set())
    lines = {f"row {at}": Place(ROW, at) for at in sorted(special.union(_ends(rows) if by_columns else ()))}
    variables, labels = (
        {f"{name} ({shape_text(array)})".strip(): name for name, array in kind(contents.variables).items()}
        for kind in (matrices, vectors)
    )
    variables |= {name: name for name in contents.tables}
    labels |= {text: str(place.number) for text, place in (lines if by_columns else columns).items()}
    return Opening(contents, reading, data, problem, variables, labels, lines | columns)


def _excerpt(problem: ValueError | None) -> Excerpt | None:
    return problem.excerpt if isinstance(problem, AmbiguousFile | CellError) else None


def _extent(contents: Contents, reading: Reading) -> tuple[Sequence[str], Sequence[int], int]:
    """The names of the columns, the numbers of the rows, and the width, as far as they are known."""
    try:
        if contents.tables:
            table = contents.table(reading)
            names = () if table.names_may_be_title else table.names
            return names, table.rows.numbers[table.start :].tolist(), max(map(len, table.sample))
        array = contents.variables.get(reading.variable or points_variable(contents.variables))
    except ValueError:
        array = None
    if array is None or array.ndim != 2:
        return (), (), 0
    return (), range(1, len(array) + 1), array.shape[1]


def _ends(numbers: Sequence[int]) -> list[int]:
    return sorted({*numbers[:_MOST_OFFERED], *numbers[-_MOST_OFFERED:]})
