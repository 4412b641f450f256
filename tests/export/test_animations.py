import io
import sys
from concurrent.futures import CancelledError
from dataclasses import replace

import conescope
import imageio_ffmpeg
import numpy as np
import pytest
from conescope.app.cli import main
from conescope.app.export.gif import write_gif
from conescope.app.export.motions import Motion, moving
from conescope.app.picture.theme import LIGHT
from conescope.app.scene.sources import load_preset
from conescope.app.scene.viewpoint import View
from figure_helpers import unlike
from PIL import Image, ImageSequence

SHORT = {"seconds": 1, "fps": 4, "width": "240px"}


def frames_of(file):
    with Image.open(file) as image:
        assert image.info["loop"] == 0
        return [
            (np.asarray(each.convert("RGB")).astype(int), each.info["duration"])
            for each in ImageSequence.Iterator(image)
        ]


def test_a_gif_gives_back_its_frames_and_its_length():
    random = np.random.default_rng(0)
    frames = [np.full((60, 80, 3), 255, dtype=np.uint8) for _ in range(6)]
    ramp = np.linspace((0, 114, 178), (250, 237, 143), 400).reshape(20, 20, 3)
    for frame in frames[1:4]:
        top, left = random.integers(0, 40, 2)
        frame[top : top + 20, left : left + 20] = ramp
        frame[0, :3] = (200, 0, 200)  # a rare colour
    file = io.BytesIO()
    write_gif(file, map(Image.fromarray, frames), fps=30)
    read = frames_of(file)
    assert sum(duration for _, duration in read) == 200
    for (pixels, _), frame in zip(read, frames, strict=True):
        assert np.abs(pixels - frame).max() <= 8
        assert (pixels[(frame == 255).all(axis=2)] == 255).all()


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("figure1", {}),
        ("counterexample", {"animate": "tour"}),
        ("counterexample", {"delta": (0.02, 0.7)}),
        ("figure3", {"to": (0.9, 0.3, 0.1), "view": "space,sphere"}),
        ("motion", {"view": "motion"}),
    ],
)
def test_each_motion_moves_in_a_steady_frame(tmp_path, source, options):
    conescope.render(source, tmp_path / "film.gif", **SHORT, **options)
    frames = frames_of(tmp_path / "film.gif")
    assert [duration for _, duration in frames] == [250] * 4
    assert {pixels.shape[1] for pixels, _ in frames} == {240}
    assert all(unlike(frames[at][0], frames[at + 1][0]) > 0.003 for at in range(3))


def test_an_orbit_s_frames_are_the_views_from_each_side(tmp_path):
    for azimuth in (0, 90):
        conescope.render("figure6", tmp_path / f"{azimuth}.gif", azimuth=azimuth, **SHORT)
    first, second = frames_of(tmp_path / "0.gif"), frames_of(tmp_path / "90.gif")
    assert all(unlike(first[(at + 1) % 4][0], second[at][0]) == 0 for at in range(4))


def test_a_sweep_is_solved_in_each_frame(tmp_path):
    conescope.render("counterexample", tmp_path / "film.gif", delta=(0.3, 0.7), seconds=1, fps=2)

    def second_ring(pixels):
        return (np.abs(pixels - 255 * LIGHT.components[1, :3]).max(axis=2) < 25).sum()

    split, fused = (second_ring(pixels) for pixels, _ in frames_of(tmp_path / "film.gif"))
    assert split > 100
    assert fused == 0


def test_a_dragged_point_is_never_cut_off(tmp_path):
    conescope.render("figure2", tmp_path / "film.gif", to=(5, -3), **SHORT)
    for pixels, _ in frames_of(tmp_path / "film.gif"):
        assert pixels[[0, -1]].min() == pixels[:, [0, -1]].min() == 255


@pytest.mark.parametrize("selected", [0, 16])
def test_a_drag_goes_through_its_stops_and_back(selected):
    scene = replace(load_preset("welcome"), selection=(selected,))
    stops = np.array([[1.0, 0, 0], [0, 1, 0]])
    scenes = moving(scene, Motion.DRAG, seconds=10, fps=50, stops=stops)
    route = np.array([each.signed_point(selected) for each in scenes])
    assert np.array_equal(route[0], scene.signed_point(selected))
    assert np.linalg.norm(route - np.roll(route, 1, axis=0), axis=1).max() < 0.03
    distances = np.linalg.norm(route[:, None] - stops, axis=2)
    assert distances.min(axis=0).max() < 0.02
    assert distances[:, 0].argmin() < distances[:, 1].argmin()
    assert all(np.array_equal(each.points[1:], scene.points[1:]) for each in scenes)


def test_playing_shows_every_moment_once():
    scene = replace(load_preset("motion"), views=(View.MOTION,))
    moments = scene.dimension // 2
    assert [each.moment for each in moving(scene, Motion.PLAY, moments / 10, 10)] == list(range(moments))


def test_an_mp4_holds_the_same_frames(tmp_path):
    for name in ("film.mp4", "film.gif"):
        conescope.render("figure6", tmp_path / name, **SHORT)
    header, *frames = imageio_ffmpeg.read_frames(tmp_path / "film.mp4")
    assert (header["fps"], header["size"]) == (4, (240, 240))
    for frame, (pixels, _) in zip(frames, frames_of(tmp_path / "film.gif"), strict=True):
        assert unlike(np.frombuffer(frame, np.uint8).reshape(240, 240, 3).astype(int), pixels) < 0.005


def test_without_the_extra_an_mp4_says_what_to_install(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    assert main(["render", "figure6", "-o", str(tmp_path / "film.mp4")]) == 1
    assert "imageio-ffmpeg" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["film.gif", "film.mp4"])
def test_progress_rises_and_cancelling_spares_the_old_file(tmp_path, name):
    path, reports = tmp_path / name, []
    conescope.render("figure6", path, progress=reports.append, **SHORT)
    assert reports == sorted(reports)
    assert (reports[0], reports[-1]) == (0, 1)
    old = path.read_bytes()

    def cancel(fraction):
        if fraction > 0.5:
            raise CancelledError

    with pytest.raises(CancelledError):
        conescope.render("figure1", path, progress=cancel, **SHORT)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [old]
