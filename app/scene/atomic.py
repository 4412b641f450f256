"""Writing a file so that a failure or a kill leaves the old one whole."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch path to write, which takes the place of `path` only if the block succeeds."""
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".conescope-{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise ValueError(f"Cannot write {path}: it is read-only, or not an ordinary file.")
        scratch.touch(exist_ok=False)
        try:
            if target.exists():
                shutil.copymode(target, scratch)
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        cause = "its folder does not exist" if not target.parent.is_dir() else error.strerror or error
        raise ValueError(f"Cannot write {path}: {cause}.") from error


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)
