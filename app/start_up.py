"""Starting and ending a short command quickly: on a small file that takes longer than the work does."""

import gc
import importlib.util
import os
import sys
from typing import NoReturn

# Importing any of scipy asks numpy for every name that it has, which would load all of these.
_SELDOM_USED = ("f2py", "fft", "ma", "polynomial", "testing")


def hasten() -> None:
    """For a process that runs one command, on one thread. Call it before anything is imported."""
    # Modules are many objects and no garbage, so searching them for cycles is wasted.
    gc.set_threshold(100_000)
    import numpy

    # Once it has freed a block this large, glibc reuses the memory of smaller ones, and spares page faults.
    numpy.empty(30_000_000, numpy.uint8)
    for name in _SELDOM_USED:
        spec = None if f"numpy.{name}" in sys.modules else importlib.util.find_spec(f"numpy.{name}")
        if spec and spec.loader:
            spec.loader = importlib.util.LazyLoader(spec.loader)
            module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(numpy, name, module)


def leave(status: int) -> NoReturn:
    """End the process without taking its modules apart. Every file must be closed by now."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
