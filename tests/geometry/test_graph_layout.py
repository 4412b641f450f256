import numpy as np
import pytest
from cone_helpers import random_points
from conescope.geometry.layout import graph_layout
from conescope.solver.components import component_labels
from conescope.solver.solution import solve
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components


def dense_groups():
    """Three groups with very many edges, and a tail of single edges that a sample would miss."""
    random = np.random.default_rng(0)
    sources = random.integers(600, size=300_000)
    targets = sources % 3 + 3 * random.integers(200, size=len(sources))
    return 650, np.r_[sources, 599:639], np.r_[targets, 600:640]


def test_components_of_a_dense_graph_are_scipys():
    n, sources, targets = dense_groups()
    graph = coo_array((np.ones(len(sources)), (sources, targets)), shape=(n, n))
    expected = connected_components(graph, directed=False)[1]
    np.testing.assert_array_equal(component_labels(n, sources, targets), expected)


def test_a_dense_graph_keeps_its_thin_parts_joined():
    n, sources, targets = dense_groups()
    positions = graph_layout(sources, targets, component_labels(n, sources, targets))
    assert np.abs(positions).max() == pytest.approx(1)
    assert np.linalg.norm(np.diff(positions[599:640], axis=0), axis=1).max() < 0.1


@pytest.mark.parametrize("n", [200, 2000])
def test_edges_are_drawn_short(n):
    s = solve(random_points("unit", n, seed=0))
    sources, targets = s.edges[0], s.edges[1] % n
    positions = graph_layout(sources, targets, s.labels)
    linked, any_two = (
        np.linalg.norm(positions[sources] - positions[ends], axis=1) for ends in (targets, targets[::-1])
    )
    assert linked.mean() < any_two.mean() / 3
