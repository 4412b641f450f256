"""The lines of a text that are rows, without what surrounds numbers that are typed as in a program."""

import re
import string
from collections.abc import Iterator

import numpy as np

from .reading import check_rows

MAX_LINES = 1_000_000
NEWLINE = ord("\n")

_NOT_A_ROW = re.compile(r"""[\s,;:|"=-]*$|\s*"?(```|%|//|#(?!N/A|NV|[A-Z/0]+[!?]|#+[,;\t]))""")
_ALPHANUMERIC, _OPENING = (
    np.isin(np.arange(256), list(characters.encode()))
    for characters in (string.ascii_letters + string.digits, '-+." ,;\t')
)
_LITERAL = re.compile(
    r"\s*+(?:\w++ ?= ?)?(?:[\w.]++\()?\[([-+\d\s.,;eE()\[\]]*)\](?:,\s*+dtype=[\w.]++)?\)?;?\s*"
)
_TUPLE = re.compile(r"^ *+(?:(\w++)(?: ?[=:] ?)?)?[(\[]([-−+\d .,;eE]++)[)\]][,;]? *$", re.MULTILINE)
_R_INDEX = re.compile(r"\[(?:\d++,\](?= )|,\d++\](?=\n| ++\[,))")
_COMMENT_AFTER_ROW = re.compile(r"#(?<=[\d \t][ \t]#)[ a-z][^\"\n]*(\"?)")  # unless a quote closes it
_SPACE_IN_THOUSANDS = re.compile(r"\xa0(?<=\d.)(?=\d{3}(?!\d))")


class Rows:
    """The lines that are neither blank nor comments. They stay in one piece, since most are read in bulk."""

    def __init__(self, text: str, skipped: set[int]) -> None:
        text = _bare(text)
        self._data = text.encode(errors="replace") + b"\n" * (not text.endswith("\n"))
        codes = np.frombuffer(self._data, np.uint8)
        breaks = codes == NEWLINE
        if np.count_nonzero(breaks) > MAX_LINES:
            raise ValueError(f"A table is limited to {MAX_LINES:,} lines. Use fewer points.")
        # Line n, counted from 1, runs from _starts[n - 1] to _starts[n].
        self._starts = np.concatenate([[0], np.flatnonzero(breaks) + 1])
        first, second = (codes.take(self._starts[:-1] + shift, mode="clip") for shift in (0, 1))
        # Nearly every row starts with a number or a name, which is much quicker to see than to match.
        is_row = _ALPHANUMERIC.take(first) | (_OPENING.take(first) & _ALPHANUMERIC.take(second))
        doubtful = np.flatnonzero(~is_row)
        spans = zip(self._starts[doubtful].tolist(), self._starts[doubtful + 1].tolist(), strict=True)
        is_row[doubtful] = [not _NOT_A_ROW.match(self._data[start:end].decode()) for start, end in spans]
        check_rows(skipped, len(is_row))
        is_row[[number - 1 for number in skipped]] = False
        self.numbers = np.flatnonzero(is_row) + 1
        self._skipped = skipped

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, row: int) -> str:
        return self._line(self.numbers.item(row))

    def longest(self) -> int:
        return int(np.diff(self._starts).take(self.numbers - 1).argmax())

    def block(self, rows: range) -> bytes:
        """These rows in UTF-8, each with a newline after it."""
        numbers = self.numbers[rows.start : rows.stop]
        if numbers[-1] - numbers[0] == len(numbers) - 1:
            return self._data[self._starts[numbers[0] - 1] : self._starts[numbers[-1]]]
        spans = map(slice, self._starts[numbers - 1].tolist(), self._starts[numbers].tolist())
        return b"".join(map(self._data.__getitem__, spans))

    def above(self, row: int) -> Iterator[str]:
        """Every line before the row that the user has not skipped, the nearest first."""
        numbers = range(self.numbers[row] - 1, 0, -1)
        return (self._line(number) for number in numbers if number not in self._skipped)

    def starting(self, pattern: re.Pattern[bytes]) -> Iterator[int]:
        """The numbers of the lines, other than skipped ones, at whose start the pattern is found."""
        starts = [found.start() for found in pattern.finditer(self._data)]
        numbers = np.intersect1d(self._starts, starts, return_indices=True)[1] + 1 if starts else ()
        return (int(number) for number in numbers if number not in self._skipped)

    def _line(self, number: int) -> str:
        return self._data[self._starts.item(number - 1) : self._starts.item(number) - 1].decode()


def _bare(text: str) -> str:
    if "\xa0" in text:
        text = _SPACE_IN_THOUSANDS.sub("\u202f", text).replace("\xa0", " ")
    for written, meant in (("\r\n", "\n"), ("\r", "\n"), ("\ufeff", "")):
        if written[0] in text:
            text = text.replace(written, meant)
    if literal := _LITERAL.fullmatch(text):
        return _literal_rows(literal[1].replace("(", "[").replace(")", "]"))
    if "#" in text:
        if text.count("\n# type: ") > 1 or "\n# type: sparse" in text:
            raise ValueError(
                "This is Octave’s text format, with several variables or a sparse one. Save it with save -v7."
            )
        text = _COMMENT_AFTER_ROW.sub(lambda found: found[0] * len(found[1]), text)
    if text.startswith("%%MatrixMarket"):
        raise ValueError("This is a Matrix Market file. Save the points as CSV, NPY or MAT.")
    if "(" in text or "[" in text:
        text = _R_INDEX.sub("", text)
        text = _TUPLE.sub(_tuple_row, text)
    if ";" in text and not re.search(";.", text) and re.search(r"\d\.\d|\d,? -?\d", text):
        text = text.replace(";", "")  # they only end the rows, as in MATLAB
    return text


def _literal_rows(inside: str) -> str:
    """The rows of a matrix as Python or MATLAB writes it."""
    rows = inside.replace("\n", " ").replace("]", "\n") if "[" in inside else inside.replace(";", "\n")
    return rows.replace("[", " ").replace(",", " ")


def _tuple_row(found: re.Match[str]) -> str:
    """`A = (1, 2)` is the row `A,1, 2`."""
    separator = next((each for each in ";," if each in found[2]), " ")
    return separator.join(filter(None, found.groups()))
