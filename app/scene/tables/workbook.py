"""The sheets of a workbook, as text tables whose lines and columns are the sheet's own. Run it isolated."""

import csv
import io
import re
from pathlib import Path

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from .limits import check_size

_NUMBER_CELL = re.compile(r"(^|\t)[-+]?[\d.,]*\d([eE][-+]?\d+)?(\t|$)", re.MULTILINE)


def read(file: Path) -> dict[str, str]:
    """The visible sheets that hold numbers. A formula gives its saved result."""
    with file.open("rb") as stream:
        book = CalamineWorkbook.from_filelike(stream)
    sheets, size = {}, 0
    for about in book.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
            sheet, text = book.get_sheet_by_name(about.name), io.StringIO()
            last_row, last_column = sheet.end or (0, 0)
            check_size(8 * (last_row + 1) * (last_column + 1), "Unpacked, this")
            writer = csv.writer(text, delimiter="\t", lineterminator="\n")
            for row in sheet.to_python(skip_empty_area=False):
                size += writer.writerow(map(_text, row))
                check_size(size, "Unpacked, this")
            sheets[about.name] = text.getvalue()
    return {name: text for name, text in sheets.items() if _NUMBER_CELL.search(text)}


def _text(cell: object) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else " ".join(str(cell).split())
