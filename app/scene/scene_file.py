"""Scenes as versioned JSON, exact to the last bit."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from ...geometry.arrays import Indices
from .atomic import write_atomically
from .document import Scene

FORMAT = "conescope-scene"
VERSION = 1
SCENE_SUFFIX = ".json"
LARGEST_FILE = 512 * 2**20

_Label = Annotated[int, msgspec.Meta(ge=-(2**31), lt=2**31)]


class _Envelope(msgspec.Struct):
    format: str = ""
    version: int = 0
    scene: msgspec.Raw = msgspec.Raw()


def encode_scene(scene: Scene) -> bytes:
    # The encoder cannot put whole-number keys in order, so they are first made strings.
    plain = msgspec.to_builtins(scene, enc_hook=np.ndarray.tolist, str_keys=True, order="deterministic")
    body = msgspec.json.encode(plain)
    text = msgspec.json.format(msgspec.json.encode(_Envelope(FORMAT, VERSION, msgspec.Raw(body))), indent=1)
    # One point a line. JSON strings hold no raw line breaks, so only arrays of numbers match.
    return re.sub(rb"\n +(?=[-\d])|(?<=\d)\n +(?=\])", b" ", text) + b"\n"


def decode_scene(content: bytes | str) -> Scene:
    try:
        envelope = msgspec.json.decode(content, type=_Envelope)
        if envelope.format != FORMAT or envelope.version < 1 or not envelope.scene:
            raise ValueError("it is not a conescope scene")
        if envelope.version > VERSION:
            raise ValueError(f"it is a version {envelope.version} scene, which needs a newer conescope")
        scene = msgspec.json.decode(envelope.scene, type=Scene, dec_hook=_decode_array)
        scene.figure_panels()  # checks them
        return scene
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"it is not a valid scene: {error}") from error


def _decode_array(kind: type, value: Any) -> Any:
    if kind == Indices:
        return np.array(msgspec.convert(value, list[_Label]), dtype=np.intp)
    rows = msgspec.convert(value, list[list[float]])
    if len({len(row) for row in rows}) > 1:
        raise ValueError("the rows are not all of one length")
    return np.array(rows, dtype=np.float64)


def save_scene(scene: Scene, path: Path) -> None:
    write_atomically(path, encode_scene(scene))


@contextmanager
def opened(path: Path) -> Iterator[None]:
    """Refuses a file that is too large, and names the file in whatever goes wrong while it is read."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise ValueError(f"it is larger than the limit of {LARGEST_FILE // 2**20} MB")
        yield
    except OSError as error:
        raise ValueError(f"Cannot open {path}: {error.strerror}.") from error
    except ValueError as error:
        raise ValueError(f"Cannot open {path}: {error}.") from error


def load_scene(path: Path) -> Scene:
    with opened(path):
        return decode_scene(path.read_text(encoding="utf-8-sig"))
