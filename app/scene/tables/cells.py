"""What the text of one cell stands for."""

import re

from .column_names import is_statistic

NUMBER = re.compile(r"[-−–+]?(?:\d++(?:[.,]\d*+)?|[.,]\d++)(?:[eE][-−–+]?\d++)?")
DATE_OR_TIME = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}($|[ T])|\d+:\d\d|\d{4}-(\d\d|Q\d)$")
# What programs write where a number is missing.
MISSING = re.compile(r"[-+]?(nan|inf|infinity)|n/?a|null|none|#n/a|#nv|#[a-z/0]+[!?]", re.IGNORECASE)

# What a spreadsheet would take for a formula, or this reader for a number or a comment.
_MARKED = re.compile(r"[-+=@#%/`]")
_STARTS_AS_NUMBER = re.compile(r"[^\w']*\d|'[-+]?[\d.,]+([eE][-+]?\d+)?'?$")
_DECORATED_NUMBER = re.compile(r"\W*\d+([.,]\d+(?![\d.])|(/\d+|([ .,]\d{3})+([.,]\d+)?|( +\d+)+)$)")
_CURRENCY = (
    "EUR|USD|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|NZD|HKD|SGD|KRW|SEK|NOK|DKK|PLN|CZK|HUF|RUB|TRY|BRL|MXN|ZAR"
    r"|[A-Z]{1,2}\$|(?:[Kk]r|S?Fr|Rs|Rp)\.?"
)
# EUR 15, x=15, ca. 1.5, float64(1.5); but not Point 15, PM2.5 or run_0.5.
_NUMBER_AFTER_WORDS = re.compile(
    rf"(?:(?:{_CURRENCY}) ?|[^\W\d][\w.]*+ ?[=≈<>~] ?)[-−+]?[.,]?\d"
    r"|[^\W\d][\w.]*+[ :(\[]++(?:[-−+]\d|\d++[.,]\d++(?![.\d]))"
    r"|(?:np\.\w++|tensor)\("
)
_TERM = r"(?:pi|π|e|tau|sqrt|exp|ln|log|sin|cos|tan)(?![^\W\d])"
_FORMULA = re.compile(rf"(?=.*[a-zπ√])(?:(?:np\.|math\.)?{_TERM}|[-−+=*/^()√. \d])++", re.IGNORECASE)
_NAME_NOT_FORMULA = re.compile(r"[a-z]+[ .]?\d+|e|exp|log|ln|sin|cos|tan|sqrt", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"[?.…*–—]+|missing|unknown", re.IGNORECASE)
_LONGEST_VALUE = 100  # characters


def as_float(cell: str) -> float:
    """The value of a cell that matches NUMBER."""
    return float(cell.replace(",", ".").replace("−", "-").replace("–", "-"))


def is_value(cell: str) -> bool:
    """Whether the cell stands for a number, however badly, and cannot name a column."""
    return bool(NUMBER.fullmatch(cell) or MISSING.fullmatch(cell) or _DECORATED_NUMBER.match(cell))


def is_meant_as_number(cell: str) -> bool:
    """A number with a unit, a bracket or thousands separators is to be refused, not dropped as a name."""
    return bool(
        _NUMBER_AFTER_WORDS.match(cell) or (_STARTS_AS_NUMBER.match(cell) and not DATE_OR_TIME.match(cell))
    )


def is_formula(cell: str) -> bool:
    """Such as pi, -e or sqrt(2)/2."""
    return (
        len(cell) < _LONGEST_VALUE
        and bool(_FORMULA.fullmatch(cell))
        and not _NAME_NOT_FORMULA.fullmatch(cell)
    )


def may_be_point(cells: list[str]) -> bool:
    """Whether cells that hold no plain number, and so look like a header, could all be values."""
    values = [
        cell
        for cell in cells
        if is_formula(cell) or _NUMBER_AFTER_WORDS.match(cell) or _PLACEHOLDER.fullmatch(cell)
    ]
    return bool(values) and len(values) + sum(cell in ("e", "E") for cell in cells) == len(cells)


def needs_apostrophe(text: str) -> bool:
    """Whether a name must be marked as plain text: it would be taken for a formula, a comment or a total."""
    bare = text.lstrip("'")
    return bool(_MARKED.match(bare)) or is_statistic(bare)


def unmarked(cells: list[str]) -> list[str]:
    """The cells without such an apostrophe."""
    if "'" not in "".join(cells):
        return cells
    return [cell[1:] if cell[:1] == "'" and needs_apostrophe(cell) else cell for cell in cells]
