"""The sheets of a workbook, as text tables whose lines and columns are the sheet's own."""

import json
import re
import zipfile
from pathlib import Path

from .array_files import check_archive, refusing_damage
from .isolated import run_script

_NUMBER_CELL = re.compile(r"(^|\t)[-+]?[\d.,]*\d([eE][-+]?\d+)?(\t|$)", re.MULTILINE)


def read_sheets(file: Path) -> dict[str, str]:
    """The visible sheets that hold numbers. A formula gives its saved result."""
    with refusing_damage("spreadsheet", "Save it again, without a password."):
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as archive:
                check_archive(archive)
        sheets: dict[str, str] = json.loads(run_script("sheets_script.py", file))
    return {name: text for name, text in sheets.items() if _NUMBER_CELL.search(text)}
