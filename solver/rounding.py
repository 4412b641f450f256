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
_TINY = 1e-290
# Indexed by a value's decimal exponent plus the offset: the factor that gives it 15 whole digits.
_OFFSET = 291
_TO_MANTISSA = 10.0 ** (_FULL - 1 + _OFFSET - np.arange(_OFFSET + 310))


@dataclass(frozen=True)
class Level:
    """The level at which points are known. `digits` and `decimals` are 0 unless they were printed."""

    tolerance: float
    detected: bool = False
    digits: int = 0
    decimals: int = 0


@dataclass(frozen=True, eq=False)
class Rounding:
    level: Level
    last_places: Floats | None = None  # for printed points, one unit in each one's last place
    spare_moves: int = 0  # how many points can change while the level stays float64's

    def errors(self, members: Indices, sizes: Floats, dimension: int, scale: float) -> Floats:
        """How far rounding may have moved each member. Like `sizes`, this is in multiples of `scale`."""
        if self.last_places is None:
            return self.level.tolerance * sizes
        # Up to nine digits is also how float32 prints.
        floor = FLOAT32_LEVEL if self.level.digits <= 9 else FLOAT64_LEVEL
        errors: Floats = np.maximum(
            np.sqrt(dimension) * self.last_places.take(members) / scale, floor * sizes
        )
        return errors


def find_rounding(coordinates: Floats, tolerance: float | None) -> Rounding:
    """The rounding that most of the (d, n) points show, so that editing a few does not change it."""
    if tolerance is not None:
        level = Level(max(float(tolerance), FLOAT64_LEVEL))
        return Rounding(level, spare_moves=coordinates.shape[1] if level.tolerance == FLOAT64_LEVEL else 0)
    sizes = np.abs(coordinates)
    present = sizes > _TINY
    np.maximum(sizes, _TINY, out=sizes)
    half = np.count_nonzero(np.logical_or.reduce(present)) // 2
    exponents = (np.log10(sizes) + _OFFSET).astype(np.intp)
    mantissas = np.rint(sizes * _TO_MANTISSA.take(exponents))
    hundreds = mantissas / 100
    short = hundreds == np.rint(hundreds)
    # float32 leaves the last 29 bits of a float64 clear.
    single = ~np.logical_or.reduce(sizes.view(np.int64) & (2**29 - 1) * present)
    doubtful = np.count_nonzero(np.logical_and.reduce(short) | single)
    if doubtful < half // 2:
        return Rounding(Level(FLOAT64_LEVEL), spare_moves=int(half - doubtful))

    significant = np.full(sizes.shape, _FULL)
    tens = np.gcd(mantissas[short].astype(np.int64), 10 ** (_FULL - 1))
    significant[short] = _FULL + 1 - _POWERS.searchsorted(tens, side="right")
    exponents -= _OFFSET
    digits = (significant * present).max(axis=0)
    decimals = ((significant - 1 - exponents) * present).max(axis=0)
    singles = np.count_nonzero(single & (digits >= 8))
    if singles > half:
        return Rounding(Level(FLOAT32_LEVEL, detected=True))
    printed = (digits >= _FEWEST_PRINTED) & (digits <= _MOST_PRINTED) & (decimals >= _FEWEST_PRINTED)
    spare = half - max(singles, np.count_nonzero(printed))
    if spare >= 0:
        return Rounding(Level(FLOAT64_LEVEL), spare_moves=int(spare))

    leading = exponents.max(axis=0)
    usual_digits, usual_decimals = _median(digits[printed]), _median((digits - 1 - leading)[printed])
    # Files are printed to fixed decimals or to fixed significant digits. Each point's last place is the
    # coarser of the two, unless its own digits rule one out.
    fits = decimals <= usual_decimals
    places = leading + 1 - np.maximum(usual_digits, digits * fits)
    places = np.where(fits, np.maximum(places, -usual_decimals), places)
    level = Level(float(f"1e{1 - usual_digits}"), True, usual_digits, usual_decimals)
    return Rounding(level, 10.0**places)


def _median(values: Indices) -> int:
    middle = len(values) // 2
    return int(np.partition(values, middle)[middle])
