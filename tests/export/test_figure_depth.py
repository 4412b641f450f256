"""What a vector figure shows, against rays cast through the scene."""

from dataclasses import replace

import conescope
import numpy as np
import pytest
from conescope.app.export import writers
from conescope.app.export.boxes import overlapping
from conescope.app.export.depth import Hidden
from conescope.app.export.drawing import as_seen, drawn, with_hidden
from conescope.app.export.marks import CUBIC, MOVE, Page, Shape
from conescope.app.picture.compose import compose
from conescope.app.picture.primitives import Faces, Markers, Picture, Segments, Surface
from conescope.app.picture.theme import LIGHT, PRINT
from conescope.app.scene.document import Scene
from conescope.app.scene.sources import load_preset
from conescope.app.scene.study import studied
from conescope.app.scene.style import Layer, Style
from conescope.app.scene.viewpoint import Camera, View
from conescope.geometry.polygons import Polygons
from figure_helpers import rasterised
from oracle import graph
from scipy.ndimage import maximum_filter, minimum_filter

SIDE = 300  # points, and pixels
RADIUS = 1.3
PIXELS_A_UNIT = SIDE / (2 * RADIUS)
CAMERAS = [
    Camera(32, 20, radius=RADIUS),
    Camera(-115, -50, radius=RADIUS),
    Camera(90, 90, radius=RADIUS),
    Camera(170, 8, radius=RADIUS, distance=3.0),
]


def page_of(picture, camera, hidden=None):
    picture = with_hidden(picture, hidden)
    framing = as_seen(picture, camera, SIDE, SIDE)
    return Page(SIDE, SIDE, [drawn(picture, framing, (SIDE / 2, SIDE / 2), hidden, False)])


def printed(page, tmp_path):
    (tmp_path / "page.pdf").write_bytes(writers.pdf([page]))
    return rasterised(tmp_path / "page.pdf", 72, smoothing="none")


def rays(camera):
    """For each pixel, a position on its ray and the direction towards the eye."""
    azimuth, elevation = np.radians([camera.azimuth, camera.elevation])
    eye = np.cos(elevation) * np.array([np.cos(azimuth), np.sin(azimuth), np.tan(elevation)])
    right = np.array([-np.sin(azimuth), np.cos(azimuth), 0])
    steps = ((np.arange(SIDE) + 0.5) * 2 / SIDE - 1) * RADIUS
    starts = steps[None, :, None] * right - steps[:, None, None] * np.cross(eye, right)
    towards = eye * camera.distance - starts if camera.distance else np.broadcast_to(eye, starts.shape)
    return starts, towards / np.linalg.norm(towards, axis=2, keepdims=True)


def hits(triangle, starts, towards):
    """How far towards the eye each ray meets the triangle; NaN where it does not."""
    a, b, c = triangle
    normal = np.cross(b - a, c - a)
    along = (a - starts) @ normal / (towards @ normal)
    weights = (starts + along[..., None] * towards - a) @ np.linalg.pinv(np.array([b - a, c - a]))
    return np.where((weights.min(axis=-1) >= 0) & (weights.sum(axis=-1) <= 1), along, np.nan)


def blended(nearness, colours):
    """Layers (k, rows, columns) of RGBA colours, painted from the farthest, over white."""
    pixels = np.ones((SIDE, SIDE, 3))
    for layer in np.argsort(nearness, axis=0):
        colour = colours[layer]
        opacity = (colour[..., 3] * ~np.isnan(np.take_along_axis(nearness, layer[None], 0)[0]))[..., None]
        pixels += opacity * (colour[..., :3] - pixels)
    return 255 * pixels


def even(expected, reach=3):
    """The pixels that are clear of any edge."""
    size = (reach, reach, 1)
    return (maximum_filter(expected, size) == minimum_filter(expected, size)).all(axis=2)


def crossing_faces(seed, count=9):
    random = np.random.default_rng(seed)
    triangles = random.uniform(-1, 1, (count, 3, 3))
    colours = np.column_stack([LIGHT.components[np.arange(count) % 4, :3], random.uniform(0.3, 0.7, count)])
    return triangles, colours, Faces(Polygons.stacked(triangles), colours=colours)


@pytest.mark.parametrize(("seed", "camera"), list(enumerate(CAMERAS)))
def test_crossing_faces_blend_in_the_order_that_rays_meet_them(tmp_path, seed, camera):
    triangles, colours, faces = crossing_faces(seed)
    nearness = np.array([hits(triangle, *rays(camera)) for triangle in triangles])
    expected = blended(nearness, colours)
    errors = np.abs(printed(page_of(Picture(Surface.SPACE, LIGHT, (faces,)), camera), tmp_path) - expected)
    assert (errors.max(axis=2)[even(expected)] > 6).sum() <= 3  # slivers between the rays
    # No one order of whole faces would do.
    by_centre = nearness * 0 + np.nanmean(nearness, axis=(1, 2), keepdims=True)
    assert (np.abs(blended(by_centre, colours) - expected).max(axis=2) > 15).sum() > 100


def dots(first, second):
    return np.einsum("...i,...i", first, second)


def passing(ends, starts, towards):
    """How far towards the eye each ray passes the line, and by how many pixels it misses."""
    span, gap = ends[1] - ends[0], ends[0] - starts
    slant, ahead = towards @ span, dots(gap, towards)
    share = (slant * ahead - gap @ span) / (span @ span - slant**2)
    along = ahead + share * slant
    miss = gap + share[..., None] * span - along[..., None] * towards
    return along, np.where(np.abs(share - 0.5) < 0.47, np.sqrt(dots(miss, miss)) * PIXELS_A_UNIT, np.inf)


@pytest.mark.parametrize(("seed", "camera"), list(enumerate(CAMERAS)))
def test_a_line_is_hidden_just_where_a_ray_meets_a_face_first(tmp_path, seed, camera):
    triangles, colours, faces = crossing_faces(seed, 6)
    starts, towards = rays(camera)
    # Upright on the page, so that they do not cross, but slanting in depth.
    lines = np.stack(
        [(starts - 0.6 * towards)[20, 60:260:14], (starts + 0.2 * towards)[-20, 60:260:14]], axis=1
    )
    black = np.array([0, 0, 0, 1.0])
    picture = Picture(Surface.SPACE, LIGHT, (faces, Segments(lines, 2.0, colours=black)))

    films = np.array([hits(triangle, starts, towards) for triangle in triangles])
    passes = (passing(ends, starts, towards) for ends in lines)
    wire = np.fmax.reduce([np.where(miss < 0.4, along, np.nan) for along, miss in passes])
    with_line = blended(np.concatenate([films, wire[None]]), np.vstack([colours, black]))
    without = blended(films, colours)
    sure = ~np.isnan(wire) & even(without, 7) & ~(np.abs(films - wire) < 0.05).any(axis=0)
    behind = (films > wire).any(axis=0)
    assert min((sure & behind).sum(), (sure & ~behind).sum()) > 40
    for hidden in Hidden:
        pixels = printed(page_of(picture, camera, hidden), tmp_path)
        assert pixels[sure & ~behind].max() <= 6
        shown, absent = (
            np.abs(pixels - each).max(axis=2)[sure & behind] <= 6 for each in (with_line, without)
        )
        if hidden is Hidden.DASHED:
            assert 0.1 < shown.mean() < 0.8
            assert 0.1 < absent.mean() < 0.8
        else:
            assert (shown if hidden is Hidden.FADED else absent).mean() > 0.98


@pytest.mark.parametrize("camera", CAMERAS)
def test_where_lines_and_points_cross_the_nearer_is_on_top(tmp_path, camera):
    random = np.random.default_rng(5)
    lines, spots = random.uniform(-1, 1, (24, 2, 3)), random.uniform(-0.6, 0.6, (30, 3))
    colours = np.column_stack([random.random((54, 3)), np.ones(54)])
    items = Segments(lines, 4.0, colours=colours[:24]), Markers(spots, 9.0, colours=colours[24:])
    pixels = printed(page_of(Picture(Surface.SPACE, LIGHT, items), camera), tmp_path)
    starts, towards = rays(camera)
    passes = [passing(ends, starts, towards) for ends in lines]
    for spot in spots:
        depth = dots(spot - starts, towards)
        passes.append((depth, np.sqrt(np.abs(dots(spot - starts, spot - starts) - depth**2)) * PIXELS_A_UNIT))
    along, misses = np.swapaxes(passes, 0, 1)
    cores, halos = (
        np.where(misses < np.repeat(reach, (24, 30))[:, None, None], along, -9)
        for reach in ((0.8, 2.5), (5, 9))
    )
    top, ranked = cores.argmax(axis=0), np.sort(halos, axis=0)
    crossings = (
        ((cores > -9).sum(axis=0) == 2) & ((halos > -9).sum(axis=0) == 2) & (ranked[-1] - ranked[-2] > 0.2)
    )
    assert crossings.sum() > 40
    assert (np.abs(pixels - 255 * colours[top, :3]).max(axis=2)[crossings] <= 6).mean() > 0.97


@pytest.mark.parametrize("seed", range(6))
def test_the_grid_finds_each_pair_of_boxes_that_meet_once_and_in_order(seed, monkeypatch):
    monkeypatch.setattr("conescope.app.export.boxes._PAIRS_AT_ONCE", 500)
    random = np.random.default_rng(seed)
    corners = random.uniform(-50, 200, (2, 150, 2)).round(seed % 2)
    boxes, others = np.concatenate(
        [corners, corners + (random.pareto(2, corners.shape) * 4 * seed).round()], axis=2
    )
    others[0] = boxes[0]
    batches = list(overlapping(boxes, others))
    pairs = [pair for rows, columns in batches for pair in zip(rows, columns, strict=True)]
    meet = ((boxes[:, None, :2] <= others[:, 2:]) & (boxes[:, None, 2:] >= others[:, :2])).all(axis=2)
    assert sorted(pairs) == list(zip(*np.nonzero(meet), strict=True))
    assert [row for row, _ in pairs] == sorted(row for row, _ in pairs)
    assert sum(len(set(rows)) for rows, _ in batches) == meet.any(axis=1).sum()


def sphere_picture(points, *layers):
    scene = replace(Scene.of(points), style=Style(layers=frozenset(layers), point_size=0.05, line_width=0.05))
    return compose(scene, studied(scene), LIGHT, [View.SPHERE]).pictures[View.SPHERE]


@pytest.mark.parametrize("camera", CAMERAS[:3])
def test_the_sphere_shows_what_each_ray_meets_on_its_near_side(tmp_path, camera):
    points = load_preset("figure6").points
    signed = np.vstack([points, -points])
    cones = {tuple(row) for row in graph(points).signed_neighbours}
    cones |= {tuple(sorted((j + len(points)) % len(signed) for j in row)) for row in cones}
    starts, towards = rays(camera)
    heights = 1 - (starts**2).sum(axis=2)
    near = starts + np.sqrt(np.abs(heights))[..., None] * towards
    covers = np.array([((near @ np.linalg.inv(signed[list(cone)])) > 0).all(axis=2) for cone in cones])
    layers = covers.sum(axis=0)[..., None]
    tint = LIGHT.components[0, :3] + 0.85**layers * (1 - LIGHT.components[0, :3])
    expected = 255 * np.where(heights[..., None] < 0, 1, np.where(layers, tint, LIGHT.hole[:3]))
    inside = even(np.dstack([*covers, heights > 0]), 5)
    assert set(np.unique(layers[inside])) >= {0, 1, 2}

    pixels = printed(page_of(sphere_picture(points, Layer.TRIANGLES, Layer.HOLES), camera), tmp_path)
    assert np.abs(pixels - expected).max(axis=2)[inside].max() <= 4


def test_the_far_side_of_the_sphere_is_dropped_faded_or_dashed():
    picture = sphere_picture(load_preset("figure6").points, Layer.TRIANGLES)

    def strokes(hidden):
        marks = page_of(picture, CAMERAS[0], hidden).layers[0].marks
        return {(mark.colour[3] < 1, mark.dashed) for mark in marks if isinstance(mark, Shape) and mark.width}

    assert strokes(Hidden.DROPPED) == strokes(None) == {(False, False)}
    assert strokes(Hidden.FADED) == {(False, False), (True, False)}
    assert strokes(Hidden.DASHED) == {(False, False), (True, True)}


def test_a_spherical_triangle_is_one_curved_path():
    scene = replace(load_preset("figure5"), style=Style(layers=frozenset({Layer.CONE})))
    picture = compose(scene, studied(scene), LIGHT, [View.SPHERE]).pictures[View.SPHERE]
    marks = page_of(picture, Camera(0, 70, radius=RADIUS)).layers[0].marks
    (fill,) = [mark for mark in marks if isinstance(mark, Shape) and not mark.width]
    assert (fill.codes == MOVE).sum() == 1
    assert (fill.codes[1:-1] == CUBIC).all()
    assert len(fill.codes) <= 20


def test_a_backdrop_hides_nothing(tmp_path):
    ahead = Segments(
        np.array([[[1.0, -1, 0], [1, 1, 0]]]), 6.0, backdrop=True, colours=np.array([1.0, 0, 0, 1])
    )
    point = Markers(np.zeros((1, 3)), 10.0, colours=np.array([0, 0, 1.0, 1]))
    pixels = printed(
        page_of(Picture(Surface.SPACE, LIGHT, (point, ahead)), Camera(0, 0, radius=RADIUS)), tmp_path
    )
    assert pixels[150, [100, 150]].tolist() == [[255, 0, 0], [0, 0, 255]]


def test_a_crowd_of_lines_still_has_the_near_ones_on_top(tmp_path):
    random = np.random.default_rng(1)
    camera = Camera(0, 0, radius=RADIUS)
    lines = random.uniform(-1, 1, (6000, 1, 3)) + random.uniform(-0.2, 0.2, (6000, 2, 3))
    near = lines[..., 0].mean(axis=1) > 0
    colours = np.where(near[:, None], (1.0, 0, 0, 1), (0, 0, 1.0, 1))
    pixels = printed(
        page_of(Picture(Surface.SPACE, LIGHT, (Segments(lines, 6.0, colours=colours),)), camera), tmp_path
    )
    assert (pixels[60:240, 60:240, 0] > 200).mean() > 0.99


def test_a_hole_is_darker_in_print_than_any_triangles_and_the_rings_stay_apart(tmp_path):
    def greys(name, **options):
        conescope.render(name, tmp_path / "print.png", theme="print", dpi=100, **options)
        return rasterised(tmp_path / "print.png") @ (0.299, 0.587, 0.114)

    with_holes, without = greys("figure6"), greys("figure6", hide="holes")
    holes = with_holes < without - 1
    flat = even(with_holes[..., None], 5)
    assert with_holes[flat & holes].max() + 60 < with_holes[flat & ~holes].min()

    scene = load_preset("figure7")
    picture = compose(scene, studied(scene), PRINT, [View.GRAPH]).pictures[View.GRAPH]
    (points,) = [item for item in picture.items if isinstance(item, Markers)]
    first, second = np.unique(points.colours[:, :3] @ (0.299, 0.587, 0.114))
    assert second - first > 0.35
