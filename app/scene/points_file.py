"""Points from a file or from pasted text."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ...geometry.arrays import Floats
from .tables.limits import check_size
from .tables.reading import AmbiguousFile, CellError, Dataset, Reading, listed
from .tables.stored import Variables

# Each kind of file has its reader imported only when it is met, since every command loads this module.
if TYPE_CHECKING:
    from .tables.text import Table

_ARRAY_SUFFIXES = (".npy", ".npz", ".mat")
_SHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
POINT_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".xyz", *_ARRAY_SUFFIXES, *_SHEET_SUFFIXES)


@dataclass(frozen=True, eq=False)
class Contents:
    """What a file or the clipboard holds, before it is settled which of it are the points."""

    tables: dict[str, str] = field(default_factory=dict)  # by sheet; plain text has the name ""
    variables: Variables = field(default_factory=dict)
    path: Path | None = None

    @classmethod
    def of_text(cls, text: str, path: Path | None = None) -> Self:
        check_size(len(text))
        if "\0" in text:
            raise ValueError("This is binary data or UTF-16, not UTF-8 text. Save it as CSV (UTF-8) or NPY.")
        return cls({"": text}, path=path)

    @classmethod
    def of_file(cls, file: Path) -> Self:
        with _naming(file):
            size, suffix = file.stat().st_size, file.suffix.lower()
            if not file.is_file():
                raise ValueError("This is a folder or a device, not a file.")
            if size == 0:
                raise ValueError("The file is empty.")
            check_size(size)
            if suffix not in (*_ARRAY_SUFFIXES, *_SHEET_SUFFIXES):
                return cls.of_text(file.read_bytes().decode("utf-8-sig", errors="replace"), file)
            from .tables.binary_files import read_sheets, read_variables
            from .tables.variables import with_axes_joined

            if suffix in _ARRAY_SUFFIXES:
                return cls(variables=with_axes_joined(read_variables(file)), path=file)
            if not (sheets := read_sheets(file)):
                raise ValueError("No visible sheet holds numbers.")
            return cls(sheets, path=file)

    def read(self, reading: Reading) -> Dataset:
        with _naming(self.path):
            if not self.tables:
                from .tables.variables import from_variables

                matlab = self.path is not None and self.path.suffix.lower() == ".mat"
                return from_variables(self.variables, reading, matlab)
            from .tables.columns import from_table

            return replace(from_table(self.table(reading)), variable=self._sheet(reading.variable))

    def table(self, reading: Reading) -> "Table":
        from .tables.text import split_table

        sheet = self._sheet(reading.variable)
        return split_table(self.tables[sheet], reading, from_sheet=bool(sheet))

    def _sheet(self, wanted: str | None) -> str:
        if wanted is None and len(self.tables) > 1:
            answers = {f"the sheet {name}": {"variable": name} for name in self.tables}
            raise AmbiguousFile("Several sheets hold numbers.", answers)
        if wanted is None or wanted in self.tables:
            return wanted or next(iter(self.tables))
        if "" in self.tables:
            raise ValueError("A text table has no variables or sheets to choose from.")
        raise ValueError(f"No sheet called {wanted!r} holds numbers. These do: {listed(self.tables)}.")


@contextmanager
def _naming(file: Path | None) -> Iterator[None]:
    name = f"{file}: " if file else ""
    try:
        yield
    except AmbiguousFile as error:
        raise AmbiguousFile(name + error.question, error.answers, error.excerpt) from None
    except CellError as error:
        raise CellError(f"{name}{error}", error.excerpt) from None
    except OSError as error:
        raise ValueError(f"{name}{error.strerror}.") from error
    except ValueError as error:
        raise ValueError(f"{name}{error}") from error


def read_data(
    path: str | os.PathLike[str],
    *,
    points_in: str | None = None,
    variable: str | None = None,
    labels: str | None = None,
    keep: str | Sequence[str] = (),
    skip: str | Sequence[str] = (),
    header: bool | None = None,
    decimal_comma: bool = False,
) -> Dataset:
    """The `points` of a text table, a spreadsheet or an NPY, NPZ or MAT file, with their `truth` and `names`.

    `points_in` is "rows" or "columns", `variable` names the points' variable or sheet, and `labels` the true
    labels' variable or column, or is "none". The columns and rows in `keep` are part of the points and those
    in `skip` are not; each is a column's name, or a number as messages count it, such as "1" or "row 9". In a
    table, `header` says whether a doubtful first row names the columns, and `decimal_comma` that 1,234 is
    less than 2.

    Raises ValueError, naming the file and the cause, for a file that cannot be read without guessing.
    """
    reading = Reading(
        points_in=points_in,
        variable=variable,
        labels=labels,
        keep=keep,
        skip=skip,
        header=header,
        decimal_comma=decimal_comma,
    )
    return Contents.of_file(Path(path)).read(reading)


def read_points(path: str | os.PathLike[str], **options: Any) -> Floats:
    """The (n, d) points of a file. It takes the options of `read_data`."""
    return read_data(path, **options).points
