import numpy as np
import pytest
from cone_helpers import random_points
from conescope.geometry import slabs
from conescope.geometry.slabs import SlabSearch


@pytest.fixture(autouse=True)
def never_try_every_pair(monkeypatch):
    monkeypatch.setattr(slabs, "_SLABS_PER_TREE", 0)


@pytest.mark.parametrize("kind", ["unit", "gaussian", "wide", "integers"])
@pytest.mark.parametrize("d", [1, 2, 3, 4, 6])
def test_the_search_equals_trying_every_pair(kind, d):
    points = random_points(kind, 2001 + 173 * d, seed=d, d=d)
    normals = random_points("gaussian", 300, seed=9, d=d)
    heights = np.abs(normals @ points.T)
    levels = np.sort(heights)[:, -6] * (1 - 1e-12)
    ignored = np.array([heights.argmax(axis=1), np.arange(300)])
    heights[np.arange(300), ignored] = 0
    search = SlabSearch(points.T.copy())

    found = search.outside(normals, levels, ignored, lambda: None)
    np.testing.assert_array_equal(found, np.nonzero(heights >= levels[:, None]))

    owners, furthest = search.outside(normals, levels, ignored, lambda: None, levels)
    assert set(owners) == set(range(300))
    np.testing.assert_allclose(heights[owners, furthest], heights.max(axis=1)[owners], rtol=1e-13)
