"""Scenes as versioned JSON, exact to the last bit."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

import msgspec
import numpy as np

from .atomic import write_atomically
from .document import Scene
from .readable_json import readable_json

FORMAT = "conescope-scene"
VERSION = 1
SCENE_SUFFIX = ".json"
LARGEST_FILE = 512 * 2**20
MOST_VALUES = 30_000_000
MOST_LISTS = 6_000_000  # the most points, in the scene and in each of its panels

_Label = Annotated[int, msgspec.Meta(ge=-(2**31), lt=2**31)]


class Versioned(msgspec.Struct):
    format: str = ""
    version: int = 0


_Layout = TypeVar("_Layout", bound=Versioned)


class _Saved(Versioned):
    scene: Scene | None = None


class _Envelope(Versioned):
    scene: msgspec.Raw = msgspec.Raw()


def encode_scene(scene: Scene) -> bytes:
    return readable_json(_Saved(FORMAT, VERSION, scene))


def _check_size(text: bytes) -> None:
    """Counts before decoding, which takes up to 30 times the memory of the text."""
    _check_bytes(len(text))
    if text.count(b",") > MOST_VALUES or text.count(b"[") + text.count(b"{") > MOST_LISTS:
        raise ValueError(f"it is past the limit of {MOST_VALUES:,} values in {MOST_LISTS:,} lists")


def _check_bytes(size: int) -> None:
    if size > LARGEST_FILE:
        raise ValueError(f"it is larger than the limit of {LARGEST_FILE // 2**20} MB")


def decode_versioned(content: bytes | str, layout: type[_Layout], kind: str, newest: int) -> _Layout:
    """The outer fields of a file whose `format` is conescope-`kind`."""
    text = content.encode() if isinstance(content, str) else content
    _check_size(text)
    try:
        file = msgspec.json.decode(text, type=layout)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"it is not a valid {kind}: {_with_line(error, text)}") from error
    if file.format != f"conescope-{kind}" or file.version < 1:
        raise ValueError(f"it is not a conescope {kind}")
    if file.version > newest:
        raise ValueError(f"it is a version {file.version} {kind}, which needs a newer conescope")
    return file


def _with_line(error: Exception, text: bytes) -> str:
    """An editor shows lines, not bytes."""
    message = re.sub(
        r"\(byte (\d+)\)", lambda at: f"(line {len(text[: int(at[1]) + 1].splitlines())})", str(error)
    )
    return message + "; write each backslash twice" * ("escape" in message)


def decode_scene(content: bytes | str) -> Scene:
    envelope = decode_versioned(content, _Envelope, "scene", VERSION)
    if not envelope.scene:
        raise ValueError("it is not a conescope scene")
    try:
        scene = msgspec.json.decode(envelope.scene, type=Scene, dec_hook=_decode_array)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"it is not a valid scene: {error}") from error
    scene.figure_panels()  # checks them
    return scene


def _decode_array(kind: type, value: Any) -> Any:
    if get_args(kind)[-1] == np.dtype[np.intp]:
        return np.array(msgspec.convert(value, list[_Label]), dtype=np.intp)
    rows = msgspec.convert(value, list[list[float]])
    if len({len(row) for row in rows}) > 1:
        raise ValueError("the rows are not all of one length")
    return np.array(rows, dtype=np.float64)


def save_scene(scene: Scene, path: Path) -> None:
    content = encode_scene(scene)
    try:
        _check_size(content)
    except ValueError as error:
        raise ValueError(f"Cannot write {path}: {error}, and would not open again.") from error
    write_atomically(path, content)


@contextmanager
def opened(path: Path) -> Iterator[None]:
    """Refuses a file that is too large, and names the file in whatever goes wrong while it is read."""
    try:
        _check_bytes(path.stat().st_size)
        yield
    except OSError as error:
        raise ValueError(f"Cannot open {path}: {error.strerror}.") from error
    except ValueError as error:
        raise ValueError(f"Cannot open {path}: {error}.") from error


def load_scene(path: Path) -> Scene:
    with opened(path):
        return decode_scene(path.read_text(encoding="utf-8-sig"))
