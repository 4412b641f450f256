"""A scene carried inside a figure's metadata, as one word of ASCII that is the same in every format."""

import base64
import re
import zlib
from pathlib import Path

from .document import Scene
from .scene_file import LARGEST_FILE, decode_scene, encode_scene, opened

FIGURE_SUFFIXES = (".pdf", ".svg", ".png")

_WORD = re.compile(rb"conescope-scene:([A-Za-z0-9+/=]{16,}):")


def embeddable(scene: Scene) -> str:
    return f"conescope-scene:{base64.b64encode(zlib.compress(encode_scene(scene))).decode()}:"


def load_embedded(path: Path) -> Scene:
    with opened(path):
        words = set(_WORD.findall(path.read_bytes()))
        if not words:
            raise ValueError(
                "it holds no scene. Only a figure exported with its scene embedded can be opened"
            )
        if len(words) > 1:
            raise ValueError(f"it holds {len(words)} scenes. Open the figure that you want by itself")
        unpacker = zlib.decompressobj()
        try:
            content = unpacker.decompress(base64.b64decode(words.pop()), LARGEST_FILE)
        except (zlib.error, ValueError):
            content = b""
        if not unpacker.eof:
            raise ValueError("its scene is damaged, or too large")
        return decode_scene(content)
