"""One optimum, chosen by a scene from among those of a tie."""

import numpy as np

from ...geometry.arrays import Indices
from ...geometry.rows import opposite
from ...solver.cones import signed_points
from ...solver.solution import Solution
from .document import Scene


def chosen_optimum(scene: Scene, solution: Solution, index: int) -> Indices | None:
    """The neighbours that the scene chooses for a point of X±, if it has a tie and they are an optimum."""
    negative, row = divmod(index, len(scene.points))
    look = scene.style.points.get(row)
    choice = np.array(look.choice if look else (), dtype=np.intp)
    if not (len(choice) and solution.fails_assumption2[row] and is_optimum(solution, row, choice)):
        return None
    return opposite(choice, len(scene.points)) if negative else choice


def is_optimum(solution: Solution, row: int, neighbours: Indices) -> bool:
    """Whether d independent points of X± make point `row` with positive weights of the least possible sum."""
    corners = signed_points(solution, neighbours)
    if (
        not np.isin(neighbours, solution.signed_neighbours(row)).all()
        or corners.shape != (corners.shape[1],) * 2
    ):
        return False
    weights, _, rank, _ = np.linalg.lstsq(corners.T, solution.points[row])
    return bool(
        rank == len(corners)
        and weights.min() > 0
        and np.isclose(weights.sum(), solution.l1_norms[row], atol=0)
    )
