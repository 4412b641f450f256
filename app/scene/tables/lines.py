"""The lines of a text, without what surrounds the numbers where points are typed as in a program."""

import re

MAX_LINES = 1_000_000

_LITERAL = re.compile(r"\s*+(?:\w++ ?= ?)?(?:[\w.]++\()?\[([-+\d\s.,;eE()\[\]]*)\]\)?;?\s*")
_TUPLE = re.compile(r"^ *+(?:(\w++)(?: ?[=:] ?)?)?[(\[]([-−+\d .,;eE]++)[)\]][,;]? *$", re.MULTILINE)
_COMMENT_AFTER_ROW = re.compile(r"#(?<=[\d \t][ \t]#)[ a-z][^\"\n]*(\"?)")  # unless a quote closes it
_SPACE_IN_THOUSANDS = re.compile(r"\xa0(?<=\d.)(?=\d{3}(?!\d))")


def table_lines(text: str) -> list[str]:
    if "\xa0" in text:
        text = _SPACE_IN_THOUSANDS.sub("\u202f", text).replace("\xa0", " ")
    for written, meant in (("\r\n", "\n"), ("\r", "\n"), ("\ufeff", "")):
        if written[0] in text:
            text = text.replace(written, meant)
    if text.count("\n") > MAX_LINES:
        raise ValueError(f"A table is limited to {MAX_LINES:,} lines. Use fewer points.")
    if literal := _LITERAL.fullmatch(text):
        return _literal_rows(literal[1].replace("(", "[").replace(")", "]"))
    if "#" in text:
        if text.count("\n# type: ") > 1:
            raise ValueError("This is Octave’s text format, with several variables. Save it with save -v7.")
        text = _COMMENT_AFTER_ROW.sub(lambda found: found[0] * len(found[1]), text)
    if "(" in text or "[" in text:
        text = _TUPLE.sub(_tuple_row, text)
    if ";" in text and not re.search(";.", text) and re.search(r"\d\.\d|\d,? -?\d", text):
        text = text.replace(";", "")  # they only end the rows, as in MATLAB
    return text.split("\n")


def _literal_rows(inside: str) -> list[str]:
    """The rows of a matrix as Python or MATLAB writes it."""
    rows = (
        inside.replace("\n", " ").split("]", MAX_LINES)
        if "[" in inside
        else inside.replace(";", "\n").split("\n", MAX_LINES)
    )
    return [row.replace("[", " ").replace(",", " ") for row in rows]


def _tuple_row(found: re.Match[str]) -> str:
    """`A = (1, 2)` is the row `A,1, 2`."""
    separator = next((each for each in ";," if each in found[2]), " ")
    return separator.join(filter(None, found.groups()))
