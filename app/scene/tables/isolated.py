"""Compiled readers, each in a process of its own: a damaged file can crash them or make them hang."""

import faulthandler
import importlib
import os
import pickle
import signal
import subprocess
import sys
import threading
import warnings
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from ...start_up import hasten
from .limits import MAX_BYTES, TooLargeError

_MEMORY = 10 * MAX_BYTES
_SECONDS = 10
_SECONDS_A_MEGABYTE = 2


def read_isolated(reader: str, file: Path) -> Any:
    """What `read(file)` gives in the module of that name, in this folder, or a ValueError."""
    module = f"{__package__}.{reader}"
    seconds = _SECONDS + _SECONDS_A_MEGABYTE * file.stat().st_size // 10**6
    # A fork saves starting Python and scipy again, which for a small file is nearly all of the time.
    # It is safe only on Linux, and with no other thread.
    start = _forked if sys.platform == "linux" and threading.active_count() == 1 else _spawned
    try:
        # The child pickles its own result: no pickle in the user's file is ever loaded.
        result = start(module, file, seconds)
    except (EOFError, pickle.UnpicklingError, subprocess.TimeoutExpired) as error:
        raise ValueError("its reader crashed or did not finish") from error
    if isinstance(result, ValueError):
        raise result
    return result


def _forked(module: str, file: Path, seconds: int) -> Any:
    importlib.import_module(module)
    source, sink = os.pipe()
    if not (child := os.fork()):
        try:
            os.close(source)
            faulthandler.disable()
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(seconds)
            _answer(module, file, os.fdopen(sink, "wb"))
        finally:
            os._exit(0)
    os.close(sink)
    try:
        with os.fdopen(source, "rb") as pipe:
            return pickle.load(pipe)
    finally:
        with suppress(OSError):
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)


def _spawned(module: str, file: Path, seconds: int) -> Any:
    program = f"import sys, {__name__} as m; m._answer_afresh(*sys.argv[1:])"
    child = subprocess.run(
        [sys.executable, "-P", "-c", program, module, file],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        timeout=seconds,
    )
    return pickle.loads(child.stdout)


def _answer_afresh(module: str, file: str) -> None:
    if module.endswith("mat5"):  # the others do not import scipy
        hasten()
    _answer(module, Path(file), sys.stdout.buffer)


def _answer(module: str, file: Path, output: IO[bytes]) -> None:
    read = importlib.import_module(module).read
    if sys.platform == "linux":  # a few bytes can ask for any amount of memory
        import resource

        used = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        with suppress(ValueError):  # the user's own limit is lower
            resource.setrlimit(resource.RLIMIT_DATA, (used + _MEMORY,) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        with warnings.catch_warnings(action="ignore"):
            result = read(file)
    except Exception as error:
        result = error if isinstance(error, TooLargeError) else ValueError(repr(error))
    pickle.dump(result, output, protocol=5)
    output.flush()
    os._exit(0)  # there is nothing to tidy, and unloading scipy is slow
