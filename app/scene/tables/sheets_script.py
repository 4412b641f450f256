"""Run as a script: prints a workbook's visible sheets as JSON, each a text table with tabs between cells."""

import contextlib
import csv
import io
import json
import sys

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

_TOO_LARGE = 3
_MEMORY_A_BYTE = 10


def _text(cell: object) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else " ".join(str(cell).split())


def main(path: str, limit: str) -> None:
    # One stray cell in a far corner makes the reader allocate every cell before it.
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_A_BYTE * int(limit),) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with open(path, "rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    sheets, left = {}, int(limit)
    for about in book.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
            sheet, text = book.get_sheet_by_name(about.name), io.StringIO()
            if sheet.end and 8 * (sheet.end[0] + 1) * (sheet.end[1] + 1) > int(limit):
                sys.exit(_TOO_LARGE)
            writer = csv.writer(text, delimiter="\t", lineterminator="\n")
            for row in sheet.to_python(skip_empty_area=False):
                left -= writer.writerow(map(_text, row))
                if left < 0:
                    sys.exit(_TOO_LARGE)
            sheets[about.name] = text.getvalue()
    print(json.dumps(sheets))


if __name__ == "__main__":
    main(*sys.argv[1:])
