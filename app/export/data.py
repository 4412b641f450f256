"""Points, coefficients, edges and labels as CSV, NPZ, MAT and GraphML."""

import html
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeGuard, cast

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...geometry.arrays import Floats, Indices
from ...solver.solution import Solution
from ...solver.validation import as_array, as_points
from ..scene.atomic import replacing
from ..scene.document import UNLABELLED, Scene
from ..scene.sources import load_source, spare_source
from ..scene.tables.cells import needs_apostrophe
from ..scene.tables.labels import as_labels, as_names, cells_of
from ..scene.tables.reading import OWN_MARK, Dataset
from ..scene.tables.summaries import count_summaries

if TYPE_CHECKING:
    from ...solver.clustering.pipeline import Clustering

DATA_FORMATS = {".csv": "CSV", ".npz": "NumPy archive", ".mat": "MATLAB file", ".graphml": "GraphML"}
TABLES = ("points", "edges", "coefficients", "labels")
MOST_DENSE_POINTS = 5000

_Columns = dict[str, Sequence[str] | NDArray[Any]]
_BLOCK_CELLS = 100_000


def export(
    source: "ArrayLike | Solution | Clustering | Dataset | str | os.PathLike[str]",
    path: str | os.PathLike[str],
    *,
    table: str | None = None,
    names: Sequence[str] = (),
    truth: ArrayLike | None = None,
) -> None:
    """Write a Solution, a Clustering, or just the points of an array, a file or a preset.

    A .npz, .mat or .graphml file holds all that there is. A .csv file holds one `table`: "points", "edges",
    "coefficients" or "labels". By default it is the one that the file's name ends in, as in `run-edges.csv`,
    or else the labels of a Clustering, the edges of a Solution and the points of anything else.

    `names` and `truth` give each point a name and a true label.
    """
    solution, clusters = None, None
    if _is_clustering(source):
        source, clusters = source.solution, source.labels
    if isinstance(source, str | os.PathLike):
        spare_source(source, path, "data")
        scene = load_source(source)
    elif isinstance(source, Dataset):
        scene = source.scene()
    else:
        solution = source if isinstance(source, Solution) else None
        points = source.points if isinstance(source, Solution) else as_points(cast(ArrayLike, source))
        scene = Scene(points=points, dimension=points.shape[1])
    if len(names):
        scene = replace(scene, names=as_names(_one_each(names, scene, "name")))
    if truth is not None:
        if (labels := as_labels(_one_each(truth, scene, "true label"))) is None:
            raise ValueError("True labels are whole numbers or words.")
        scene = replace(scene, truth=labels[0], classes=labels[1])
    write_data(Path(path), scene, solution, clusters, table)


def _is_clustering(source: object) -> TypeGuard["Clustering"]:
    return isinstance(getattr(source, "solution", None), Solution)  # its module is slow to load


def _one_each(values: ArrayLike, scene: Scene, what: str) -> list[str]:
    vector = as_array(values)
    if vector.shape != (len(scene.points),):
        raise ValueError(
            f"Each of the {len(scene.points):,} points needs a {what}, not shape {vector.shape}."
        )
    return cells_of(vector)


def check_data_path(path: Path, table: str | None = None) -> None:
    """Refuses, before any work is done, what `write_data` could not write."""
    suffix = path.suffix.lower()
    if suffix not in DATA_FORMATS:
        raise ValueError(f"Cannot write {path}: the name must end in one of {', '.join(DATA_FORMATS)}.")
    if table not in (None, *TABLES):
        raise ValueError(f"There is no table called {table!r}. Choose from {', '.join(TABLES)}.")
    if table and suffix != ".csv":
        raise ValueError(f"Only a CSV file holds a single table. {path} would hold them all.")


def write_data(
    path: Path,
    scene: Scene,
    solution: Solution | None = None,
    clusters: Indices | None = None,
    table: str | None = None,
) -> None:
    """Write the scene's points, names and true labels, with their graph and their clusters if given."""
    check_data_path(path, table)
    data, suffix = _Data(scene, solution, clusters), path.suffix.lower()
    with replacing(path) as scratch, scratch.open("wb") as file:
        if suffix == ".npz":
            data.write_npz(file)
        elif suffix == ".mat":
            data.write_mat(file)
        else:
            lines = data.graphml() if suffix == ".graphml" else data.csv(table or data.table_for(path))
            file.writelines(map(str.encode, lines))


def points_text(scene: Scene) -> str:
    """The table of points with tabs between cells, as spreadsheets paste it."""
    return "".join(_Data(scene).points_table("\t"))


@dataclass(frozen=True)
class _Data:
    scene: Scene
    solution: Solution | None = None
    clusters: Indices | None = None

    @property
    def graph(self) -> Solution:
        if self.solution is None:
            raise ValueError("Only the points can be written, because they have not been solved.")
        return self.solution

    def table_for(self, path: Path) -> str:
        if named := re.search(f"({'|'.join(TABLES)})$", path.stem.lower()):
            return named[0]
        return "points" if self.solution is None else "edges" if self.clusters is None else "labels"

    def axes(self) -> list[str]:
        dimension = self.scene.dimension
        if self.scene.trajectories:
            return [f"{axis}{frame}" for frame in range(1, dimension // 2 + 1) for axis in "xy"]
        return list("xyz"[:dimension]) if dimension <= 3 else [f"x{axis + 1}" for axis in range(dimension)]

    def names(self) -> _Columns:
        return {"name": as_names(self.scene.names)} if self.scene.names else {}

    def truth(self) -> _Columns:
        scene = self.scene
        if scene.truth is None:
            return {}
        if scene.classes or (scene.truth == UNLABELLED).any():
            return {"true_label": as_names(list(map(scene.class_of, range(len(scene.truth)))))}
        return {"true_label": scene.truth}

    def labels(self) -> _Columns:
        clusters = {} if self.clusters is None else {"cluster": self.clusters}
        return {"component": self.graph.labels, **clusters, "status": self.graph.status.tolist()}

    def edges(self) -> tuple[Indices, Indices, Floats]:
        sources, targets = self.graph.edges
        return sources, targets % len(self.scene.points), self.graph.coefficients.data

    def points_table(self, separator: str = ",") -> Iterator[str]:
        columns = {**self.names(), separator.join(self.axes()): self.scene.points, **self.truth()}
        if count_summaries(self.scene.points):  # numbered, a closing centroid reads back as a point
            columns = {"point": np.arange(len(self.scene.points)), **columns}
        return _lines(columns, separator)

    def csv(self, table: str) -> Iterator[str]:
        count = len(self.scene.points)
        if not all(map(str.isascii, (*self.scene.names, *self.scene.classes))) and table != "coefficients":
            yield "\ufeff"  # without it Excel does not take the file for UTF-8
        if table == "points":
            yield from self.points_table()
        elif table == "labels":
            yield from _lines({"point": np.arange(count), **self.names(), **self.labels(), **self.truth()})
        elif table == "edges":
            sources, targets, weights = self.edges()
            columns: _Columns = {"source": sources, "target": targets, "coefficient": weights}
            if names := as_names(self.scene.names):
                columns["source_name"] = [names[point] for point in sources.tolist()]
                columns["target_name"] = [names[point] for point in targets.tolist()]
            yield from _lines(columns)
        elif count > MOST_DENSE_POINTS:
            raise ValueError(
                f"A full table of coefficients is limited to {MOST_DENSE_POINTS:,} points. "
                "Write the edges, or an NPZ or MAT file."
            )
        else:
            matrix = self.graph.coefficients
            for block in _blocks(count, count):
                yield "\n".join(_cells(matrix[block].toarray())) + "\n"

    def variables(self, first_index: int) -> dict[str, Any]:
        scene = self.scene
        found: dict[str, Any] = {OWN_MARK: 1, "points": scene.points}
        if scene.names:
            found["names"] = np.array(as_names(scene.names))
        if scene.truth is not None:
            found["truth"] = scene.truth
            if scene.classes:
                found["classes"] = np.array(as_names(scene.classes))
        if scene.trajectories:
            found["frames"] = scene.dimension // 2
        if self.solution is not None:
            sources, targets, weights = self.edges()
            found |= {
                "edges": np.column_stack([sources, targets]) + first_index,
                "weights": weights,
                "components": self.solution.labels,
                "labels": self.solution.labels if self.clusters is None else self.clusters,
                "status": self.solution.status,
            }
        return found

    def write_npz(self, file: IO[bytes]) -> None:
        found = self.variables(0)
        if self.solution is not None:  # under the names that scipy.sparse.load_npz reads
            matrix = self.solution.coefficients
            found |= {part: getattr(matrix, part) for part in ("data", "indices", "indptr", "shape")}
            found |= {"format": b"csr", "_is_array": True}
        np.savez(file, **found)

    def write_mat(self, file: IO[bytes]) -> None:
        from scipy.io import savemat

        # MATLAB's users expect doubles, and cells in place of padded rows of characters.
        found = {
            name: array.astype(object if array.dtype.kind == "U" else float)
            for name, array in ((name, np.asarray(value)) for name, value in self.variables(1).items())
        }
        sparse = {} if self.solution is None else {"coefficients": self.solution.coefficients.tocsc()}
        savemat(file, found | sparse, oned_as="column")  # type: ignore[arg-type, unused-ignore]

    def graphml(self) -> Iterator[str]:
        sources, targets, weights = self.edges()
        nodes = self.names() | self.labels() | self.truth()
        nodes |= dict(zip(self.axes(), self.scene.points.T, strict=True))
        edges: _Columns = {"coefficient": weights, "weight": np.abs(weights)}
        yield '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
        for owner, columns in (("node", nodes), ("edge", edges)):
            for key, values in columns.items():
                kind = {"f": "double", "i": "int"}[values.dtype.kind] if _is_numeric(values) else "string"
                yield f'<key id="{key}" for="{owner}" attr.name="{key}" attr.type="{kind}"/>\n'
        yield '<graph id="ssc" edgedefault="directed">\n'
        yield from _elements('<node id="{}">', [np.arange(len(self.scene.points))], nodes, "</node>\n")
        yield from _elements('<edge source="{}" target="{}">', [sources, targets], edges, "</edge>\n")
        yield "</graph>\n</graphml>\n"


def _is_numeric(values: object) -> TypeGuard[NDArray[Any]]:
    return isinstance(values, np.ndarray)


def _blocks(count: int, width: int) -> Iterator[slice]:
    step = max(1, _BLOCK_CELLS // width)
    return (slice(first, first + step) for first in range(0, count, step))


def _cells(numbers: NDArray[Any], separator: str = ",") -> list[str]:
    """Each row in the fewest digits that read back exactly, which msgspec finds far faster than repr."""
    text = msgspec.json.encode(numbers.tolist()).decode()
    if numbers.ndim == 1:
        return text[1:-1].split(",")
    return text[2:-2].replace(",", separator).split(f"]{separator}[")


def _quoted(text: str) -> str:
    guarded = "'" * needs_apostrophe(text) + text
    return '"{}"'.format(guarded.replace('"', '""'))


def _rows(
    columns: Iterable[Sequence[str] | NDArray[Any]], escape: Callable[[str], str], separator: str = ","
) -> Iterator[tuple[str, ...]]:
    every = list(columns)
    width = sum(np.size(values[:1]) for values in every)
    for block in _blocks(len(every[0]), max(1, width)):
        yield from zip(
            *(
                _cells(values[block], separator) if _is_numeric(values) else map(escape, values[block])
                for values in every
            ),
            strict=True,
        )


def _lines(columns: _Columns, separator: str = ",") -> Iterator[str]:
    yield separator.join(columns) + "\n"
    yield from (separator.join(row) + "\n" for row in _rows(columns.values(), cache(_quoted), separator))


def _elements(opening: str, ends: list[Indices], columns: _Columns, closing: str) -> Iterator[str]:
    template = opening + "".join(f'<data key="{key}">{{}}</data>' for key in columns) + closing
    return (template.format(*row) for row in _rows([*ends, *columns.values()], html.escape))
