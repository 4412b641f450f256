"""What the views draw is what the solver found."""

from dataclasses import replace

import numpy as np
import oracle
import pytest
from conescope.app.picture.circle_view import arc_lanes
from conescope.app.picture.compose import compose
from conescope.app.picture.damage import damaged_boxes
from conescope.app.picture.lens import Lens
from conescope.app.picture.primitives import Faces, Picture, Segments, Surface, in_space
from conescope.app.picture.theme import LIGHT
from conescope.app.scene.document import Scene
from conescope.app.scene.method import first_look, with_form
from conescope.app.scene.sources import load_preset, preset_names
from conescope.app.scene.study import studied
from conescope.app.scene.style import Colouring, Grouping, Layer
from conescope.app.scene.viewpoint import Camera, View
from conescope.geometry.arrays import unit
from conescope.geometry.polygons import Polygons
from conescope.solver.form import Form


def picture_of(scene, view):
    return compose(scene, studied(scene), LIGHT, [view]).pictures[view]


def arrows(picture):
    """Each arrow as (from, to, dashed), by its nodes' indices."""
    return {
        (*(int(np.abs(picture.nodes - end).sum(axis=1).argmin()) for end in ends), item.dashed)
        for item in picture.items
        if isinstance(item, Segments) and item.head
        for ends in item.ends
    }


@pytest.mark.parametrize("name", ["plane", "welcome", "cube", "line-and-plane"])
@pytest.mark.parametrize("selection", [(), (1,), (0, 6)])
def test_the_arrows_are_highs_neighbours(name, selection):
    scene = replace(load_preset(name), selection=selection).with_layer(Layer.EDGES, True)
    count = len(scene.points)
    edges = [(i, j) for i, row in enumerate(oracle.graph(scene.points).signed_neighbours) for j in row]
    folded = {(i, j % count, j >= count) for i, j in edges}
    assert arrows(picture_of(scene, View.GRAPH)) == folded
    assert arrows(picture_of(scene.with_layer(Layer.NEGATIVES, False), View.SPACE)) == folded
    if name != "cube":  # its points coincide with each other's negatives
        both = {((i + shift), (j + shift) % (2 * count), False) for i, j in edges for shift in (0, count)}
        assert arrows(picture_of(scene.with_layer(Layer.NEGATIVES, True), View.SPACE)) == both


@pytest.mark.parametrize("name", preset_names())
def test_every_view_of_every_preset_has_something_finite_to_show(name):
    scene = load_preset(name)
    for picture in compose(scene, studied(scene), LIGHT, scene.possible_views).pictures.values():
        assert picture.items
        assert all(np.isfinite(item.vertices).all() for item in picture.items)


@pytest.mark.parametrize("form", [Form(noise=3), Form(outliers=3), Form(affine=True)])
@pytest.mark.parametrize("name", ["plane", "welcome", "counterexample"])
def test_other_forms_draw_none_of_the_exact_lps_geometry_and_say_so(name, form):
    scene = with_form(replace(load_preset(name), selection=(0,)), form)
    scene = replace(scene, style=replace(scene.style, layers=frozenset(Layer)))
    for view in scene.possible_views[:-3]:
        picture = picture_of(scene, view)
        assert not any(isinstance(item, Faces) for item in picture.items)
        assert any("exact LP" in note for note in picture.notes)


def test_the_residual_drawn_ends_where_the_neighbours_reach():
    scene = with_form(replace(load_preset("plane"), selection=(0,)), Form(noise=1.2))
    solution = studied(scene).solution
    (residual,) = (
        item for item in picture_of(scene, View.SPACE).items if isinstance(item, Segments) and item.dashed
    )
    expected = in_space(np.array([(solution.coefficients @ scene.points)[0], scene.points[0]]))
    assert np.ptp(expected, axis=0).max() > 0.01
    np.testing.assert_allclose(residual.ends[0], expected)


def test_merging_is_seen_in_the_colours_and_in_the_clusters_view():
    scene = load_preset("merging")

    def hues(colouring):
        markers = picture_of(replace(scene, grouping=Grouping(colouring)), View.GRAPH).items[-1]
        return len(np.unique(markers.colours, axis=0))

    assert [hues(each) for each in Colouring] == [3, 3, 2, 2]
    picture = picture_of(scene, View.CLUSTERS)
    assert {"Before: 3", "After: 2", "Truth: 2"} <= {label.text for label in picture.labels}
    bands = picture.items[0].vertices.reshape(-1, 4, 3)
    widths = bands[:, [0, 3], 1] - bands[:, [1, 2], 1]
    np.testing.assert_allclose(widths / widths.sum(axis=0), 1 / 3)


def test_names_from_a_file_label_their_points_as_plain_text():
    scene = replace(Scene.of(np.array([[1.0, 0], [0, 1], [1, 2]])), names=("$5 or $6", "", "oak"))
    labels = {label.text for label in picture_of(scene, View.SPACE).labels}
    assert {r"\$5 or \$6", r"$\mathbf{x}_{2}$", "oak", "−oak"} <= labels


def test_a_large_cloud_draws_the_true_edges_of_some_points_and_says_which():
    scene = Scene.of(np.random.default_rng(0).normal(size=(3000, 3))).with_layer(Layer.NEGATIVES, False)
    solution, picture = studied(scene).solution, picture_of(scene, View.SPACE)
    ends = np.concatenate([item.ends for item in picture.items if isinstance(item, Segments)])
    expected = [
        (*scene.points[i], *scene.points[j]) for i in range(0, 3000, 4) for j in solution.neighbours(i)
    ]
    assert sorted(map(tuple, ends.reshape(-1, 6))) == sorted(expected)
    assert any("One point in 4" in note for note in picture.notes)


@pytest.mark.parametrize(
    ("kept", "reach"), [([1, 0, 2], []), ([0, 1], [2]), ([0, 1, 2, 2], [2]), ([1, 2], [0])]
)
def test_the_damage_holds_every_line_that_came_went_or_is_now_drawn_twice(kept, reach):
    ends = in_space(np.array([[[x, 0], [x + 0.1, 0.1]] for x in (-0.8, 0.0, 0.7)]))
    filler = in_space(np.random.default_rng(0).uniform(-1, 1, (500, 2, 2)))
    before, after = (
        Picture(Surface.FLAT, LIGHT, (Segments(np.concatenate(parts), 1.0, colours=LIGHT.ink),))
        for parts in ([ends, filler], [filler, ends[kept]])
    )
    lens = Lens.onto(before, Camera(), 200, 200)
    boxes = damaged_boxes(before, after, lens, np.empty((0, 4)))
    assert bool(boxes) == bool(reach)
    for x, y, _ in lens.project(ends[reach].reshape(-1, 3)):
        assert any(left <= x <= right and top <= y <= bottom for left, top, right, bottom in boxes)


@pytest.mark.parametrize("spread", [0.1, 0.5, 3.0])
def test_the_damage_on_a_globe_holds_the_whole_curved_triangle(spread):
    rng, empty = np.random.default_rng(0), Picture(Surface.GLOBE, LIGHT, far_side=True)
    lens = Lens.onto(empty, Camera(), 200, 200)
    for _ in range(100):
        corners = unit(rng.normal(size=3) + spread * rng.normal(size=(3, 3)))
        drawn = replace(empty, items=(Faces(Polygons.stacked(corners[None]), colours=LIGHT.ink),))
        (box,) = damaged_boxes(empty, drawn, lens, np.empty((0, 4)))
        inside = lens.project(unit(rng.dirichlet([0.3] * 3, 300) @ corners))[:, :2]
        assert (inside >= box[:2]).all()
        assert (inside <= box[2:]).all()


def test_the_motion_view_shows_the_chosen_frame_with_y_down():
    scene = replace(load_preset("motion"), moment=7)
    nodes, frame = picture_of(scene, View.MOTION).nodes, scene.points[:, 14:16]
    assert [round(np.corrcoef(nodes[:, axis], frame[:, axis])[0, 1], 9) for axis in (0, 1)] == [1, -1]


def test_noisy_data_opens_clustered_and_exact_data_as_it_is():
    noisy, exact = (Scene.of(load_preset(name).points) for name in ("noise", "merging"))
    assert first_look(exact) is exact
    opened = first_look(noisy)
    assert opened.form.noise
    assert studied(opened).clustering(opened).n_clusters == 3


@pytest.mark.parametrize("seed", range(5))
def test_arcs_in_one_lane_never_meet(seed):
    rng = np.random.default_rng(seed)
    starts, spans = rng.uniform(-np.pi, np.pi, 40), rng.uniform(0.01, 1.5, 40)
    lanes = arc_lanes(starts, spans)
    covers = (np.linspace(0, np.pi, 3000)[:, None] - starts) % np.pi <= spans
    assert max(covers[:, lanes == lane].sum(axis=1).max() for lane in set(lanes)) == 1


@pytest.mark.parametrize("distance", [None, 5.0])
@pytest.mark.parametrize("surface", [Surface.SPACE, Surface.GLOBE, Surface.MAP])
def test_a_lens_takes_a_spot_back_to_what_was_drawn_there(surface, distance):
    rng = np.random.default_rng(3)
    for _ in range(30):
        camera = Camera(
            rng.uniform(-180, 180), rng.uniform(-90, 90), tuple(rng.normal(size=3) / 4), 1.3, distance
        )
        lens = Lens.onto(Picture(surface, LIGHT), camera, 300, 200)
        position = rng.normal(size=3)
        position /= np.linalg.norm(position)
        spot = lens.project(position)[:2]
        if surface is Surface.SPACE:
            found = lens.on_plane(spot, position)
        else:
            found = lens.on_sphere(spot, far=not lens.visible(position))[0]
        np.testing.assert_allclose(found, position, atol=1e-6)
