"""What a slow command needs: a progress bar, and every core."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import ParamSpec, TypeVar

from tqdm import tqdm

MAX_WORKERS = 61 if os.name == "nt" else 1024

_BLAS_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_SECONDS_TO_FINISH = 0.3
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Yields a function that takes the fraction done. The bar is on standard error, if that is a terminal."""
    layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed}, {remaining} left"
    with tqdm(
        desc=title, total=1.0, disable=None, leave=False, miniters=0, smoothing=0, bar_format=layout
    ) as bar:

        def show(fraction: float) -> None:
            bar.n = fraction
            bar.update(0)

        yield show


def core_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_WORKERS)


@contextmanager
def worker_processes(count: int) -> Iterator[Executor]:
    """Fresh processes with one BLAS thread each, which stop promptly when the block is left."""
    environment, strangers = dict(os.environ), set(multiprocessing.active_children())
    os.environ.update(dict.fromkeys(_BLAS_THREADS, "1"))
    pool = _Pool(count, multiprocessing.get_context("spawn"), _start_worker)

    def end_workers() -> None:
        for worker in set(multiprocessing.active_children()) - strangers:
            worker.terminate()

    try:
        yield pool
    except BrokenExecutor:
        raise ValueError("A worker process died, perhaps for lack of memory. Try fewer --workers.") from None
    finally:
        deadline = threading.Timer(_SECONDS_TO_FINISH, end_workers)
        deadline.start()
        pool.shutdown(cancel_futures=True)
        deadline.cancel()
        os.environ.clear()
        os.environ.update(environment)


class _Pool(ProcessPoolExecutor):
    def submit(
        self, fn: Callable[_Arguments, _Result], /, *args: _Arguments.args, **kwargs: _Arguments.kwargs
    ) -> Future[_Result]:
        if not hasattr(signal, "pthread_sigmask"):
            return super().submit(fn, *args, **kwargs)
        # Workers start here and inherit the mask, so Ctrl-C cannot catch one before it learns to ignore it.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            return super().submit(fn, *args, **kwargs)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
