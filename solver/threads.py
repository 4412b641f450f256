"""Keeping BLAS to one thread for small matrices, where more only wait for each other."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from ..geometry.arrays import Floats

_MOST_COORDINATES = 1_000_000
# The limit holds for the whole process, so the first to come sets it and the last to go lifts it.
_lock, _limit = threading.Lock(), ExitStack()
_users: list[None] = []


@cache
def _controller(scipy_loaded: bool) -> Any:
    """It knows only the libraries that were loaded before it, and scipy brings a BLAS of its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def threads_for(points: Floats) -> Iterator[None]:
    """On a busy machine, work on these points can take ten times as long with a thread for every core."""
    if points.size > _MOST_COORDINATES:
        yield
        return
    with _lock:
        if not _users:
            _limit.enter_context(_controller("scipy.linalg" in sys.modules).limit(limits=1, user_api="blas"))
        _users.append(None)
    try:
        yield
    finally:
        with _lock:
            _users.pop()
            if not _users:
                _limit.close()
