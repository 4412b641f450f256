"""JSON laid out for people: a field, a point or a paragraph on each line."""

from typing import Any

import msgspec
import numpy as np

from ...geometry.arrays import blocks

_LONGEST_WORD = 20


def readable_json(value: Any) -> bytes:
    """Of structs, dataclasses and arrays too. Keys and sets are sorted, but fields keep their order."""
    # The encoder cannot put whole-number keys in order, so they are first made strings.
    plain = msgspec.to_builtins(value, builtin_types=[np.ndarray], str_keys=True, order="deterministic")
    return _laid_out(plain, b"\n") + b"\n"


def _laid_out(value: Any, margin: bytes) -> bytes:
    inner, encode = margin + b" ", msgspec.json.encode
    if isinstance(value, dict) and value:
        brackets, lines = b"{}", [encode(key) + b": " + _laid_out(each, inner) for key, each in value.items()]
    elif isinstance(value, np.ndarray) and value.ndim == 2 and value.size:
        # In blocks, between which the window's thread gets its turn.
        texts = (_one_line(value[block].tolist())[1:-1] for block in blocks(*value.shape))
        brackets, lines = b"[]", [text.replace(b"], ", b"]," + inner) for text in texts]
    elif isinstance(value, list | tuple) and not all(map(_is_short, value)):
        brackets, lines = b"[]", [_laid_out(each, inner) for each in value]
    else:
        return _one_line(value.tolist() if isinstance(value, np.ndarray) else value)
    return brackets[:1] + inner + (b"," + inner).join(lines) + margin + brackets[1:]


def _one_line(value: Any) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=0)


def _is_short(value: Any) -> bool:
    return isinstance(value, int | float) or (isinstance(value, str) and len(value) <= _LONGEST_WORD)
