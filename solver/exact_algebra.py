"""Points as integers, and linear algebra on them with no rounding."""

import math
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from operator import mul
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..geometry.arrays import Floats, Indices, blocks
from ..geometry.progress import Tick

Values = Literal["decimal", "binary"]
Vector = list[int]
Integers = NDArray[np.object_]

_SAMPLED_VALUES = 30_000


def natural_values(points: Floats) -> Values:
    """Decimal if most points could have been typed: float64 keeps any 15 digits, and computing makes more."""
    sample = points[:: 1 + points.size // _SAMPLED_VALUES].tolist()
    typed = sum(all(float(f"{value:.15g}") == value for value in row) for row in sample)
    return "decimal" if 2 * typed > len(sample) else "binary"


class ExactPoints:
    """The points times one common denominator, which changes no representation."""

    def __init__(self, points: Floats, values: Values, tick: Tick) -> None:
        def in_blocks(convert: Callable[[NDArray[Any]], NDArray[Any]], rows: NDArray[Any]) -> NDArray[Any]:
            parts = []
            for block in blocks(*points.shape):
                tick()
                parts.append(convert(rows[block]))
            return np.concatenate(parts)

        read = (lambda value: Decimal(repr(value))) if values == "decimal" else float
        split = np.frompyfunc(lambda value: read(value).as_integer_ratio(), 1, 2)
        ratios = in_blocks(lambda part: np.stack(split(part), axis=-1), points)
        common = math.lcm(*set(ratios[..., 1].flat))
        rows = in_blocks(lambda part: part[..., 0] * (common // part[..., 1]), ratios)
        self.count, self.dimension = points.shape
        self.largest: int = abs(rows.flat[np.abs(points).argmax()]) or 1
        self.signed: Integers = np.concatenate([rows, in_blocks(np.negative, rows)])
        # (d, n), within ±1. Python rounds a quotient of integers correctly.
        self.rounded: Floats = in_blocks(lambda part: (part / self.largest).astype(np.float64), rows).T.copy()

    def reaching(self, normal: Vector, level: int) -> Indices:
        """Entries of X± that include every one with normal · x ≥ level > 0.

        With u = 2⁻⁵³ and coordinates within ±1, rounding the plane, the points and the sum, in any order,
        moves a product by less than (d + 3) u ‖w‖₁. The margin is over four times that, which also covers
        underflow and its own rounding.
        """
        if sum(map(abs, normal)) * self.largest > level << 50:
            return np.arange(2 * self.count)
        plane = [entry * self.largest / level for entry in normal]
        margin = (self.dimension + 4) * 2.0**-51 * (1 + sum(map(abs, plane)))
        heights = np.array(plane) @ self.rounded
        return np.concatenate(
            [(heights >= 1 - margin).nonzero()[0], (heights <= margin - 1).nonzero()[0] + self.count]
        )


def to_integers(values: Floats) -> tuple[Vector, int]:
    """Numerators, rounded up, and one denominator that keeps about 60 bits of the largest value."""
    shift = max(0, 60 - math.frexp(np.abs(values).max())[1])
    return list(map(int, np.ceil(np.ldexp(values, shift)).tolist())), 1 << shift


class Basis:
    """The first independent vectors of a sequence, factorised by Bareiss's elimination.

    Every intermediate number is a minor of the vectors, so every division is exact.
    """

    def __init__(self, vectors: Iterable[Sequence[int]]) -> None:
        self.chosen: list[int] = []  # positions in the sequence
        self._columns: list[int] = []
        self._upper: list[Sequence[int]] = []
        self._lower: list[Vector] = []
        self._pivots: Vector = []
        for position, vector in enumerate(vectors):
            rest, factors = self._eliminate(vector)
            pivot = max(rest, key=abs)
            if pivot:
                self.chosen.append(position)
                self._columns.append(rest.index(pivot))
                self._upper.append(rest)
                self._lower.append(factors)
                self._pivots.append(pivot)
                if len(self.chosen) == len(vector):
                    break
        self.denominator = abs(self._pivots[-1]) if self._pivots else 1

    def _eliminate(self, vector: Sequence[int]) -> tuple[Sequence[int], Vector]:
        factors, previous = [], 1
        for column, row, pivot in zip(self._columns, self._upper, self._pivots, strict=True):
            factor = vector[column]
            factors.append(factor)
            vector = [(pivot * a - factor * b) // previous for a, b in zip(vector, row, strict=True)]
            previous = pivot
        return vector, factors

    def weights(self, vector: Sequence[int]) -> Vector | None:
        """Weights of the chosen vectors that sum to `denominator` times `vector`; None outside their span."""
        rest, factors = self._eliminate(vector)
        if any(rest):
            return None
        weights = [self.denominator * factor for factor in factors]
        for k in reversed(range(len(weights))):
            weights[k] //= self._pivots[k]
            for earlier, factor in enumerate(self._lower[k]):
                weights[earlier] -= weights[k] * factor
        return weights

    def normal(self, guess: Vector, level: int) -> Vector:
        """A w with w · v = `denominator` · level for each chosen v.

        Where that leaves coordinates free, they are `denominator` times those of the guess.
        """
        sides: Vector = []
        for factors in self._lower:
            side, previous = level, 1
            for factor, earlier, pivot in zip(factors, sides, self._pivots, strict=False):
                side, previous = (pivot * side - factor * earlier) // previous, pivot
            sides.append(side)
        normal = [self.denominator * entry for entry in guess]
        for k, column in reversed(list(enumerate(self._columns))):
            normal[column] = 0
            known = sum(map(mul, self._upper[k], normal))
            normal[column] = (self.denominator * sides[k] - known) // self._pivots[k]
        return normal
