"""Many points in few dimensions: solving each patch of targets among the few columns that can matter."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..geometry.arrays import Floats, Indices, Mask, lengths
from ..geometry.progress import Tick
from ..geometry.slabs import SlabSearch
from .lasso_path import Dual, Optima, follow_paths, joined

_PATCH = 512
_SEEDS = 64
_MARGIN = 1e-12


def solve_patches(
    dual: Dual, targets: Indices, starts: Floats, errors: Floats, tick: Tick
) -> Iterator[Optima]:
    """The optima that hold against all the columns. `starts` and `errors` have a row for every point."""
    from scipy.spatial import cKDTree

    count = len(dual.columns) - dual.units
    search, units = SlabSearch(dual.transposed[:, :count]), np.arange(count, len(dual.columns))
    ordered = targets[cKDTree(dual.columns[targets]).indices]
    seeds = inherited = ordered[:: 1 + len(ordered) // _SEEDS]
    for first in range(0, len(ordered), _PATCH):
        patch = ordered[first : first + _PATCH]
        working, used = np.unique(np.concatenate([patch, inherited, seeds, units])), []
        while patch.size:
            local, places = replace(dual, columns=dual.columns[working]), working.searchsorted(patch)
            found = joined(list(follow_paths(local, places, starts[patch], errors[patch], tick)))
            found = found._replace(targets=working[found.targets], members=working[found.members])
            bars = 1 + _MARGIN * (1 + lengths(found.duals))
            beaten, rivals = search.outside(found.duals, bars, found.targets[None], tick, bars)
            proved = _feasible(dual, found, errors)
            proved[beaten] = False
            yield found.only(proved)
            used.append(found.members[proved][found.coefficients[proved] != 0])
            # A rival that was in the working set is an error of arithmetic, which another round would repeat.
            patch = found.targets[np.unique(beaten[~np.isin(rivals, working)])]
            working = np.union1d(working, rivals)
        inherited = np.concatenate(used)


def _feasible(dual: Dual, found: Optima, errors: Floats) -> Mask:
    """Where no residual is allowed, the working set may have been too flat to hold a target."""
    if dual.radius < np.inf:
        return np.ones(len(found.targets), dtype=np.bool_)
    misfits = dual.columns[found.targets] - (found.coefficients[:, None] @ dual.columns[found.members])[:, 0]
    return lengths(misfits) <= errors[found.targets] + _MARGIN
