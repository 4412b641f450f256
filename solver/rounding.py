"""How coarsely the points were rounded, read from their values alone."""

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Floats, Indices

# Relative to a point's length, with room for the few operations that computed the point.
FLOAT64_LEVEL = 1e-13
FLOAT32_LEVEL = 2.0**-22

_FEWEST_PRINTED = 5
_MOST_PRINTED = 13
_FULL = 15
_POWERS = 10.0 ** np.arange(_FULL)


def count_digits(points: Floats) -> Indices:
    """One column a point, with four rows.

    They are its most significant digits (0 at the origin), its most decimals, the decimal exponent of its
    largest coordinate, and whether float32 holds it exactly.
    """
    sizes = np.abs(points.T, order="C")
    present = sizes > 1e-290
    sizes[~present] = 1e-290
    exponents = np.floor(np.log10(sizes))
    mantissas = np.rint(sizes * 10.0 ** (_FULL - 1 - exponents))
    digits = np.full(sizes.shape, _FULL)
    hundreds = mantissas / 100
    short = hundreds == np.rint(hundreds)
    if short.any():
        tens = np.gcd(mantissas[short].astype(np.int64), 10 ** (_FULL - 1))
        digits[short] = _FULL + 1 - np.searchsorted(_POWERS, tens, side="right")
    counts = np.empty((4, len(points)), dtype=np.intp)
    counts[0] = (digits * present).max(axis=0)
    counts[1] = ((digits - 1 - exponents) * present).max(axis=0)
    counts[2] = exponents.max(axis=0)
    # float32 leaves the last 29 bits of a float64 clear.
    counts[3] = ~(sizes.view(np.int64) & (2**29 - 1) * present).any(axis=0)
    return counts


@dataclass(frozen=True)
class Rounding:
    """The level at which points are known. `digits` and `decimals` are 0 unless they were printed."""

    tolerance: float
    detected: bool = False
    digits: int = 0
    decimals: int = 0

    def errors(self, counts: Indices, sizes: Floats, dimension: int, scale: float) -> Floats:
        """How far rounding may have moved each point. Like `sizes`, this is in multiples of `scale`."""
        if not self.digits:
            return self.tolerance * sizes
        digits, decimals, exponents, _ = counts
        # Files are printed to fixed decimals or to fixed significant digits. Each point's last place is
        # the coarser of the two, unless its own digits rule one out.
        fits = decimals <= self.decimals
        place = exponents + 1 - np.maximum(self.digits, digits * fits)
        place = np.where(fits, np.maximum(place, -self.decimals), place)
        # Up to nine digits is also how float32 prints.
        floor = FLOAT32_LEVEL if self.digits <= 9 else FLOAT64_LEVEL
        errors: Floats = np.maximum(np.sqrt(dimension) * 10.0**place / scale, floor * sizes)
        return errors


def detect_rounding(counts: Indices) -> Rounding:
    """The rounding that most of the points show, so that editing a few of them does not change it."""
    if not counts[0].all():
        counts = counts[:, counts[0] > 0]
    digits, _, exponents, single = counts
    if digits.size:
        typical = _median(digits)
        if typical >= 8 and 2 * np.count_nonzero(single) > single.size:
            return Rounding(FLOAT32_LEVEL, detected=True)
        if _FEWEST_PRINTED <= typical <= _MOST_PRINTED:
            decimals = _median(digits - 1 - exponents)
            if decimals >= _FEWEST_PRINTED:
                return Rounding(float(f"1e{1 - typical}"), True, typical, decimals)
    return Rounding(FLOAT64_LEVEL)


def _median(values: Indices) -> int:
    middle = len(values) // 2
    return int(np.partition(values, middle)[middle])
