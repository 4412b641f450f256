"""Each figure preset has the property that it is there to show, by HiGHS and Qhull."""

from dataclasses import replace

import numpy as np
import pytest
from conescope import counterexample
from conescope.app.export.figure import plates
from conescope.app.export.settings import Settings
from conescope.app.picture.primitives import Faces, Markers
from conescope.app.picture.theme import LIGHT
from conescope.app.scene.sources import load_preset
from conescope.app.scene.viewpoint import View
from oracle import graph, representation
from scipy.spatial import ConvexHull


def pictures(scene):
    return [plate.picture for plate in plates(scene, Settings(), [])]


def corner_sets(picture):
    batches = (item.polygons for item in picture.items if isinstance(item, Faces))
    return [corners(face) for each in batches for face in np.split(each.vertices, each.offsets[1:-1])]


def corners(points):
    return set(map(tuple, np.round(points, 9).tolist()))


def test_figure1_shows_the_facet_through_which_the_ray_leaves():
    scene = load_preset("figure1")
    points = scene.points
    others = np.vstack([points[1:], -points])
    hull = ConvexHull(others)
    reaches = hull.equations[:, :3] @ points[0] / -hull.equations[:, 3]
    assert reaches.max() > 1  # x₁ is outside
    facet = others[hull.simplices[reaches.argmax()]]
    assert corners(facet) == corners(points[representation(points, 0)[1]])
    (picture,) = pictures(scene)
    assert corners(facet) in corner_sets(picture)
    exit_point = corners([points[0] / reaches.max()])
    assert exit_point in [corners(item.vertices) for item in picture.items if isinstance(item, Markers)]


def test_figure2_splits_only_because_two_points_are_on_a_line():
    points = load_preset("figure2").points
    found = graph(points)
    assert (found.neighbours[1], found.neighbours[2], found.n_components) == ([2], [1], 2)
    for row in (1, 2):
        assert graph(points + 0.01 * np.outer(np.arange(4) == row, (0, 1))).n_components == 1


@pytest.mark.parametrize("name", ["figure3", "figure5"])
def test_figures_3_and_5_show_the_cone_of_the_neighbours(name):
    scene = load_preset(name)
    status, neighbours, _ = representation(scene.points, 0)
    assert (status, neighbours) == ("ok", [1, 2, 3])
    rays = scene.points[neighbours]
    space, *spheres = pictures(scene)
    assert corners(rays) in corner_sets(space)
    assert sum((0, 0, 0) in face for face in corner_sets(space)) == 3
    assert len(spheres) == (name == "figure5")
    for sphere in spheres:
        assert corner_sets(sphere) == [corners(rays / np.linalg.norm(rays, axis=1, keepdims=True))]


def test_figure4_draws_two_true_optima_whose_cones_overlap_and_says_that_they_are_choices():
    scene = load_preset("figure4")
    points, found = scene.points, graph(scene.points)
    assert len(points) == 8
    assert (points[:, 2] == 1).all()  # the top facet of X±
    space, sphere, _ = pictures(scene)
    for row, choice in ((0, [2, 3, 4]), (1, [5, 6, 7])):
        assert found.status[row] == "tie"
        assert found.neighbours[row] == [other for other in range(8) if other != row]
        weights = np.linalg.solve(points[choice].T, points[:2].T)
        assert weights.min() > 0.05  # both points are inside both cones
        assert weights[:, row].sum() == pytest.approx(found.l1_norms[row])
        assert corners(points[choice]) in corner_sets(space)
    for picture in (space, sphere):
        notes = " ".join(note for note in picture.notes if "choice" in note)
        assert "x₁" in notes
        assert "x₂" in notes
    assert scene.panels[2].view is View.GRAPH


def test_figure4_drops_a_choice_that_is_no_longer_optimal():
    scene = load_preset("figure4")
    points = scene.points.copy()
    points[2, 2] = 0.9
    space = pictures(replace(scene, points=points))[0]
    assert corners(points[2:5]) not in corner_sets(space)
    assert "x₁" not in " ".join(space.notes)


def test_figure6_is_one_component_whose_holes_are_just_what_no_triangle_covers():
    scene = load_preset("figure6")
    found, signed = graph(scene.points), np.vstack([scene.points, -scene.points])
    assert (found.n_components, set(found.status)) == (1, {"ok"})
    samples = np.random.default_rng(0).normal(size=(4000, 3))
    weights = np.array([samples @ np.linalg.inv(signed[row]) for row in found.signed_neighbours])
    covered = ((weights > 0).all(axis=2) | (weights < 0).all(axis=2)).any(axis=0)
    (picture,) = pictures(scene)
    (holes,) = [item.polygons for item in picture.items if (item.colours == LIGHT.hole).all()]
    in_hole = np.zeros(len(samples), dtype=bool)
    for hole in np.split(holes.vertices, holes.offsets[1:-1]):
        in_hole |= (samples @ np.cross(hole, np.roll(hole, -1, axis=0)).T > 0).all(axis=1)
    assert in_hole.mean() > 0.05
    assert np.array_equal(in_hole, ~covered)


def test_figure7_has_the_paper_s_four_panels():
    scene = load_preset("figure7")
    margin = (1 - np.sqrt(4 * np.cos(np.pi / 9) - 3)) / (2 * np.sqrt(2))
    top = np.sqrt(2) / 2 - margin
    a, b, c, d = scene.panels
    for panel, delta in zip(
        scene.panels, (margin + 0.01, margin + 0.01, top - 0.01, top + 0.01), strict=True
    ):
        assert np.allclose(panel.points, counterexample(9, delta), atol=5e-5)
    assert not any(a.turn.angles)
    assert any(b.turn.angles)
    assert [graph(panel.points).n_components for panel in (a, c, d)] == [2, 2, 1]
    for picture, components in zip(pictures(scene), (2, 2, 2, 1), strict=True):
        markers = next(item for item in picture.items if isinstance(item, Markers))
        assert len(np.unique(markers.colours, axis=0)) == components
