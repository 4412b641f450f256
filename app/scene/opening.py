"""One try at reading a points file for the window, and the other ways that the user could choose."""

from dataclasses import dataclass, replace
from functools import cached_property

from ...solver.validation import as_points
from .document import Scene
from .method import first_look
from .points_file import Contents
from .tables.reading import COLUMNS, AmbiguousFile, Dataset, Reading
from .tables.variables import matrices, shape_text, vectors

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
    columns: dict[str, str]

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
        others = isinstance(self.problem, AmbiguousFile) or max(len(self.variables), len(self.columns)) > 1
        return self.problem is not None and not others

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
    if not contents.tables:
        variables, labels = (
            {
                f"{name} ({shape_text(array)})".strip(): name
                for name, array in kind(contents.variables).items()
            }
            for kind in (matrices, vectors)
        )
        return Opening(contents, reading, data, problem, variables, labels, {})
    try:
        table = contents.table(reading)
        names = [] if table.names_may_be_title else table.names
        width, height = max(map(len, table.sample)), len(table.rows) - table.start
    except ValueError:
        names, width, height = [], 0, 0
    columns = {
        f"column {at + 1}" + (f" ({names[at][:30]})" if at < len(names) and names[at] else ""): str(at + 1)
        for at in _ends(width)
    }
    labels = columns
    if (data.points_in if data else reading.points_in) == COLUMNS:
        labels = {f"row {at + 1}": str(at + 1) for at in _ends(height)}
    return Opening(
        contents, reading, data, problem, {name: name for name in contents.tables}, labels, columns
    )


def _ends(count: int) -> list[int]:
    return sorted({*range(count)[:_MOST_OFFERED], *range(count)[-_MOST_OFFERED:]})
