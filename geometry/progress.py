"""How long work tells its caller that it is still going. An exception from either function cancels it."""

from collections.abc import Callable

Progress = Callable[[float], object]  # takes the fraction done
Tick = Callable[[], object]


def unwatched(_: float) -> None:
    """The Progress of work that nobody follows."""


def idle() -> None:
    """Its Tick."""
