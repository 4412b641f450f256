"""One graph's way to its clusters, with a sentence for each step."""

import numpy as np

from ...geometry.arrays import Floats, Indices
from ...geometry.counting import counted
from ...geometry.progress import Tick
from ..solution import Solution
from .flats import Flats
from .merging import agglomerations, agreeing, bridged, merged_to, score
from .proposals import EXTRA_PIECES, proposals
from .spectral import Graph, assign, lowest_modes, renumbered

_MOST_ESTIMATED = 50
_MOST_MODE_VALUES = 1_000_000
_LEAST_SPECTRUM = 12
_LEAST_PIECE = 6  # points on average, where their number is estimated
_MOST_TO_RECOUNT = 6
_CLEAR_GAP = 3  # an eigenvalue this many times the one before it settles the number of clusters


class Division:
    def __init__(self, solution: Solution, graph: Graph, count: int | None, tick: Tick) -> None:
        self._components, self._exact = solution.labels, solution.form.weight is None
        self._flats, self._graph, self._count, self._tick = Flats.of(solution), graph, count, tick
        self._split = len(np.unique(self._components[np.diff(graph.indptr) > 0])) > 1
        estimating = count is None and not (self._exact and self._split)
        n = len(self._components)
        most = min(n // _LEAST_PIECE, _MOST_ESTIMATED, _MOST_MODE_VALUES // n) + 1 if estimating else 0
        self._wanted = max(most, (count or 0) + EXTRA_PIECES, _LEAST_SPECTRUM)
        self.spectrum, self._modes = lowest_modes(graph, self._wanted, tick)
        self.count_is_guess = False
        self.steps = [f"The graph has {counted(solution.n_components, 'component')}."]

    def run(self, merge: bool) -> tuple[Indices, Indices]:
        """The labels before and after merging."""
        components, count = self._components, self._count
        groups = components
        if merge and components.any():
            groups = agreeing(self._flats, components, self._tick)
            if groups.max() < components.max():
                self.steps.append(f"Merging components whose subspaces agree leaves {groups.max() + 1:,}.")
        graph = bridged(self._flats, self._graph, components, groups)
        (members,) = np.diff(graph.indptr).nonzero()
        if count is None:
            if (self._exact and self._split) or len(members) < 2 * _LEAST_PIECE:
                return components, groups
        elif groups.max() + 1 >= count and (
            self._exact or len(members) < count or (not merge and len(np.unique(groups[members])) >= count)
        ):
            return components, self._reduced(graph, groups, count)
        elif len(members) < count:
            members = np.arange(len(groups))

        flats, values, modes = self._flats.only(members), self.spectrum, self._modes
        if graph is not self._graph or len(members) < len(groups):
            graph = graph[members][:, members]
            values, modes = lowest_modes(graph, self._wanted, self._tick)
        first, last = self._spectral(flats, graph, values, modes, merge)
        if strays := len(groups) - len(members):
            self.steps.append(f"Gave {counted(strays, 'point')} without an edge to the nearest subspace.")
        before, after = self._completed(first, members), self._completed(last, members)
        return components if self._split and components.max() >= after.max() else before, after

    def _completed(self, labels: Indices, members: Indices) -> Indices:
        everyone = np.full(len(self._components), -1)
        everyone[members] = labels
        return self._flats.completed(everyone, everyone >= 0)

    def _reduced(self, graph: Graph, groups: Indices, count: int) -> Indices:
        if groups.max() < count:
            return groups
        self.steps.append(f"Merged those whose subspaces are most alike, to leave the {count} asked for.")
        return merged_to(self._flats, graph, groups, count, self._tick)

    def _spectral(
        self, flats: Flats, graph: Graph, values: Floats, modes: Floats, merge: bool
    ) -> tuple[Indices, Indices]:
        count, settled = self._count, True
        if count is None:
            values = values[: len(modes) // _LEAST_PIECE + 1]
            gaps = np.diff(values)
            count = int(gaps.argmax()) + 1 if gaps.any() else len(gaps)
            settled = count > 1 and values[count] > _CLEAR_GAP * values[count - 1]
            self.count_is_guess = not settled
            self.steps.append(
                f"A clear gap in the Laplacian's spectrum shows {count} clusters."
                if settled
                else f"The spectrum shows no clear number of clusters. Its widest gap suggests {count}."
            )
        first = assign(modes[:, :count])
        if not merge or self._count == 1:
            self.steps.append(f"Spectral clustering gives {counted(count, 'cluster')}.")
            return first, first
        if not settled:
            way, best = self._counted_again(flats, graph, modes[:, : len(values)], count)
            self.steps.append(f"Fitted subspaces describe the points most briefly as {best.max() + 1}.")
        else:
            way, best = self._best(flats, graph, modes, count, [])
        if not best.any():
            return first, best
        self.steps.append(f"The division that best fits subspaces and least cuts the graph came from {way}.")
        refined = flats.refined(best)
        if moved := int(np.count_nonzero(refined != best)):
            self.steps.append(f"Moved {counted(moved, 'point')} to the fitted subspace that suits best.")
        return first, refined

    def _counted_again(self, flats: Flats, graph: Graph, modes: Floats, guess: int) -> tuple[str, Indices]:
        """Merging fine spectral pieces shows about how many clusters there are; a few counts are tried."""
        most = modes.shape[1]
        starts = sorted({guess, min(guess + EXTRA_PIECES, most), min(_MOST_TO_RECOUNT, most), most})
        levels = [
            level
            for pieces in starts
            for level in agglomerations(flats, graph, assign(modes[:, :pieces]), self._tick)
        ]
        count = int(min(levels, key=lambda level: level[0].among_counts)[1].max()) + 1
        counts = range(1, min(count + 1, most) + 1) if count <= _MOST_TO_RECOUNT else [count]
        known = [labels for _, labels in levels]
        found = [self._best(flats, graph, modes, each, known) for each in counts]
        return min(found, key=lambda each: score(flats, graph, flats.refined(each[1])).among_counts)

    def _best(
        self, flats: Flats, graph: Graph, modes: Floats, count: int, known: list[Indices]
    ) -> tuple[str, Indices]:
        found = list(proposals(flats, graph, modes, count, self._tick)) if count > 1 else []
        found += [("merged spectral pieces", each) for each in known if each.max() + 1 == count]
        distinct = {renumbered(labels).tobytes(): (way, labels) for way, labels in reversed(found)}
        return min(distinct.values(), key=lambda each: score(flats, graph, each[1]).within_count)
