"""How coarsely the points were rounded, read from their values alone."""

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Floats, Indices, blocks
from ..geometry.progress import Tick, idle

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


def find_rounding(coordinates: Floats, tolerance: float | None, tick: Tick = idle) -> Rounding:
    """The rounding that most of the (d, n) points show, so that editing a few does not change it."""
    if tolerance is not None:
        level = Level(max(float(tolerance), FLOAT64_LEVEL))
        return Rounding(level, spare_moves=coordinates.shape[1] if level.tolerance == FLOAT64_LEVEL else 0)
    parts = []
    for block in blocks(*coordinates.T.shape):
        tick()
        parts.append(_Values(coordinates[:, block]))
    half, doubtful = sum(part.nonzero for part in parts) // 2, sum(part.doubtful for part in parts)
    if doubtful < half // 2:
        return Rounding(Level(FLOAT64_LEVEL), spare_moves=half - doubtful)

    counts = []
    for part in parts:
        tick()
        counts.append(part.counted())
    digits, decimals, leading = np.concatenate(counts, axis=1)
    single = np.concatenate([part.single for part in parts])
    singles = np.count_nonzero(single & (digits >= 8))
    if singles > half:
        return Rounding(Level(FLOAT32_LEVEL, detected=True))
    printed = (digits >= _FEWEST_PRINTED) & (digits <= _MOST_PRINTED) & (decimals >= _FEWEST_PRINTED)
    spare = half - max(singles, np.count_nonzero(printed))
    if spare >= 0:
        return Rounding(Level(FLOAT64_LEVEL), spare_moves=int(spare))

    usual_digits, usual_decimals = _median(digits[printed]), _median((digits - 1 - leading)[printed])
    # Files are printed to fixed decimals or to fixed significant digits. Each point's last place is the
    # coarser of the two, unless its own digits rule one out.
    fits = decimals <= usual_decimals
    places = leading + 1 - np.maximum(usual_digits, digits * fits)
    places = np.where(fits, np.maximum(places, -usual_decimals), places)
    level = Level(float(f"1e{1 - usual_digits}"), True, usual_digits, usual_decimals)
    return Rounding(level, 10.0**places)


class _Values:
    """The decimal forms of some (d, m) points."""

    def __init__(self, coordinates: Floats) -> None:
        sizes = np.abs(coordinates)
        self._present = sizes > _TINY
        np.maximum(sizes, _TINY, out=sizes)
        self._exponents = (np.log10(sizes) + _OFFSET).astype(np.intp)
        self._mantissas = np.rint(sizes * _TO_MANTISSA.take(self._exponents))
        hundreds = self._mantissas / 100
        self._short = hundreds == np.rint(hundreds)
        # float32 leaves the last 29 bits of a float64 clear.
        self.single = ~np.logical_or.reduce(sizes.view(np.int64) & (2**29 - 1) * self._present)
        self.nonzero = int(np.count_nonzero(np.logical_or.reduce(self._present)))
        self.doubtful = int(np.count_nonzero(np.logical_and.reduce(self._short) | self.single))

    def counted(self) -> Indices:
        """(3, m): each point's most significant digits, most decimals, and greatest exponent."""
        significant, exponents = np.full(self._short.shape, _FULL), self._exponents - _OFFSET
        tens = np.gcd(self._mantissas[self._short].astype(np.int64), 10 ** (_FULL - 1))
        significant[self._short] = _FULL + 1 - _POWERS.searchsorted(tens, side="right")
        decimals = (significant - 1 - exponents) * self._present
        counts: Indices = np.array([significant * self._present, decimals, exponents]).max(axis=1)
        return counts


def _median(values: Indices) -> int:
    middle = len(values) // 2
    return int(np.partition(values, middle)[middle])
