"""Simplex bases for many targets at once.

Columns are signed members of a frame. They and the targets are scaled to unit length, so that a column costs
1 / its length. Arrays keep the target on their last axis, where numpy is fast when the dimension is small.
"""

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Floats, Indices


@dataclass(eq=False)
class Bases:
    """One basis for each of m targets."""

    targets: Indices  # (m,)
    columns: Indices  # (r, m)
    inverses: Floats  # (r, r, m): inverses[k] · v is the weight of column k in v

    @staticmethod
    def joined(pieces: "list[Bases]") -> "Bases":
        if len(pieces) == 1:
            return pieces[0]
        fields = zip(*((piece.targets, piece.columns, piece.inverses) for piece in pieces), strict=True)
        return Bases(*(np.concatenate(field, axis=-1) for field in fields))

    def take(self, which: Indices) -> "Bases":
        return Bases(self.targets.take(which), self.columns.take(which, 1), self.inverses.take(which, 2))

    def exchange(self, leaving: Indices, entering: Indices, steps: Floats) -> None:
        """Put the columns `entering`, whose weights are `steps`, in the slots `leaving`."""
        each = np.arange(len(leaving))
        row = self.inverses[leaving, :, each] / steps[leaving, each][:, None]
        self.inverses -= steps[:, None] * row.T.copy()
        self.inverses[leaving, :, each] = row
        self.columns[leaving, each] = entering


def apply(matrices: Floats, vectors: Floats) -> Floats:
    """Each matrix (k, c, m) times its vector (c, m)."""
    result: Floats = np.einsum("kcm,cm->km", matrices, vectors)
    return result


def apply_transposed(matrices: Floats, vectors: Floats) -> Floats:
    """Each vector (k, m) times its matrix (k, c, m)."""
    result: Floats = np.einsum("kcm,km->cm", matrices, vectors)
    return result


def row_lengths(matrices: Floats) -> Floats:
    result: Floats = np.sqrt(np.einsum("kcm,kcm->km", matrices, matrices))
    return result


def spread_basis(vectors: Floats, merits: Floats) -> Indices:
    """r of the (r, k) columns, which span the space. Of those about equally independent, merit decides."""
    leftover = vectors.copy()
    chosen = np.empty(len(vectors), dtype=np.intp)
    for slot in range(len(chosen)):
        squares = np.einsum("ck,ck->k", leftover, leftover)
        chosen[slot] = best = (merits * (squares >= squares.max() / 2)).argmax()
        leftover -= np.outer(leftover[:, best] / squares[best], leftover[:, best] @ leftover)
    return chosen
