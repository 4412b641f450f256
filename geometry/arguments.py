"""Checks of numeric arguments, with messages that name them."""

from numbers import Integral, Real

import numpy as np


def whole_number(name: str, value: object, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise ValueError(f"{name} must be a whole number from {least:,} to {most:,}, not {_shown(value)}.")
    return int(value)


def real_number(name: str, value: object, most: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or value < 0 or not value <= most:
        raise ValueError(f"{name} must be a number from 0 to {most:,g}, not {_shown(value)}.")
    return float(value)


def _shown(value: object) -> str:
    if isinstance(value, int) and abs(value) >= 10**30:
        return "a number of more than 30 digits"
    return repr(value.item() if isinstance(value, np.generic) else value)[:40]
