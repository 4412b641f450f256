"""How large a points file may be."""

MAX_MEGABYTES = 200
MAX_BYTES = MAX_MEGABYTES * 10**6
MAX_NUMBERS = 25_000_000


class TooLargeError(ValueError):
    """A file that is past a limit, though it may be sound."""


def check_size(size: int, what: str = "This") -> None:
    if size > MAX_BYTES:
        raise TooLargeError(f"{what} is larger than the limit of {MAX_MEGABYTES} MB. Use fewer points.")


def check_count(count: int) -> None:
    if count > MAX_NUMBERS:
        raise ValueError(f"The points have more than the limit of {MAX_NUMBERS:,} numbers. Use fewer points.")
