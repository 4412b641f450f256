"""Whether the points of a bare matrix are its rows or its columns."""

from ....geometry.counting import counted
from .reading import COLUMNS, ROWS, AmbiguousFile, size_text

DRAWN_DIMENSIONS = 4
# A longer side may well count the pixels of a few images.
_PLAIN_DIMENSIONS = 100


def orientation(shape: tuple[int, ...], matlab: bool = False) -> tuple[str, bool]:
    """ROWS or COLUMNS, and whether that is a guess which the user should be told of.

    Tables and numpy hold points in rows by custom. MATLAB's users are divided, so only the shape counts.
    """
    rows, columns = shape
    if columns <= min(rows, DRAWN_DIMENSIONS) and not (matlab and rows == columns):
        return ROWS, False
    if not matlab and (rows == 1 or columns <= max(rows, DRAWN_DIMENSIONS)):
        return ROWS, False
    short, long = sorted(shape)
    if long >= 2 * short and short <= (_PLAIN_DIMENSIONS if matlab else DRAWN_DIMENSIONS):
        return ROWS if rows > columns else COLUMNS, True
    raise either_way(shape)


def either_way(shape: tuple[int, ...]) -> AmbiguousFile:
    rows, columns = shape
    return AmbiguousFile(
        f"The numbers stand in {counted(rows, 'row')} and {counted(columns, 'column')}, "
        "and either could be the points.",
        {
            f"{size_text(count, dimension)}, one a {way[:-1]}": {"points_in": way}
            for way, (count, dimension) in ((ROWS, (rows, columns)), (COLUMNS, (columns, rows)))
        },
    )
