"""Figures from the real window: against its pixels, through its dialogs, and onto the clipboard."""

import shlex
from dataclasses import replace

import numpy as np
import pytest
from conescope.app.cli import main
from conescope.app.export import writers
from conescope.app.export.drawing import as_seen, drawn
from conescope.app.export.marks import Page, colour_of
from conescope.app.scene.document import Scene
from conescope.app.scene.sources import load_preset, load_source
from conescope.app.scene.style import Layer
from conescope.app.scene.viewpoint import Camera, View
from conescope.app.ui.animation_dialog import AnimationDialog
from conescope.app.ui.export_dialog import ExportDialog
from conescope.app.ui.export_jobs import ExportProgress
from figure_helpers import rasterised, unlike, words_in
from PIL import Image
from PySide6.QtCore import QPoint, QStandardPaths, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QColorDialog, QDialogButtonBox, QFileDialog, QMessageBox, QPushButton
from window_driver import LEFT, NO_KEY, count_near, pixels_of, wait_until

CAMERAS = [Camera(32, 20), Camera(-140, -35, distance=4.0), Camera(75, 88, (0.2, -0.1, 0.0), 0.7)]


@pytest.fixture
def save_as(monkeypatch, tmp_path):
    """Answers the system's file dialog."""

    def choose(name):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / name), ""))
        return tmp_path / name

    return choose


def opened_dialog(driver):
    driver.press("Ctrl+E")
    dialog = driver.window.findChild(ExportDialog)
    wait_until(lambda: dialog.isActiveWindow() and not dialog.preview.image.isNull())
    return dialog


def retype(field, text):
    field.selectAll()
    QTest.keyClicks(field, text)


def pick(box, text):
    QTest.keyClick(box, Qt.Key.Key_Home)
    for _ in range(box.findText(text, Qt.MatchFlag.MatchContains)):
        QTest.keyClick(box, Qt.Key.Key_Down)
    assert text in box.currentText()


def press_ok(driver, dialog):
    driver.push(dialog.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Ok))


@pytest.mark.parametrize(
    ("preset", "view", "layers"),
    [
        ("welcome", View.SPACE, {Layer.POLYTOPE, Layer.PLANE}),
        ("welcome", View.SPHERE, {Layer.FAR_SIDE}),
        ("figure4", View.SPACE, set()),
        ("figure6", View.SPHERE, {Layer.FLAT_MAP}),
        ("figure7", View.PROJECTION, set()),
        ("figure2", View.SPACE, {Layer.AXES, Layer.GRID}),
    ],
)
def test_the_vector_figure_is_what_opengl_shows(open_window, tmp_path, preset, view, layers):
    scene = load_preset(preset)
    driver = open_window(
        replace(scene, views=(view,), style=replace(scene.style, layers=scene.style.layers | layers))
    )
    canvas = driver.canvas(view)

    def printed(camera):
        width, height = canvas.width() / canvas.pixels_per_point, canvas.height() / canvas.pixels_per_point
        framing = as_seen(canvas.picture, camera, width, height, moving=True)
        sheet = drawn(canvas.picture, framing, (width / 2, height / 2), None, False)
        page = Page(width, height, [sheet], colour_of(canvas.picture.theme.background))
        (tmp_path / "view.pdf").write_bytes(writers.pdf([page]))
        return rasterised(tmp_path / "view.pdf", 72 * canvas.pixels_per_point)

    for camera in CAMERAS:
        driver.session.set_camera(view, camera)
        screen = driver.pixels(view)
        difference = unlike(screen, printed(canvas.camera))
        assert difference < 0.012, camera
    assert unlike(screen, printed(replace(canvas.camera, radius=0.72))) > 2 * difference


def test_a_three_panel_figure_is_made_in_the_dialog_and_rebuilt_by_its_command(
    open_window, save_as, tmp_path, monkeypatch
):
    points = load_preset("figure3").points.copy()
    np.savetxt(tmp_path / "points.csv", points, delimiter=",", fmt="%g")
    driver = open_window(tmp_path / "points.csv")
    dialog = opened_dialog(driver)
    single = dialog.preview.image.size()
    assert "render points.json" in dialog.command.text()  # the name that Save offers
    for place, caption in enumerate(["Cones", "Holes & $z_i$", "Edges"]):
        dialog.panels.add.menu().actions()[place].trigger()
        QTest.keyClicks(dialog.panels.caption, caption)
        QTest.keyClick(dialog.panels.caption, Qt.Key.Key_Tab)
    retype(dialog.figure_width.lineEdit(), "160mm")
    pick(dialog.theme, "print")
    driver.push(dialog.notes)
    wait_until(lambda: dialog.report.text().startswith("160.0 ×") and "--no-notes" in dialog.command.text())
    assert dialog.preview.image.height() < 0.6 * single.height()
    path = save_as("made")
    driver.push(dialog.export)
    made = path.with_suffix(".pdf")
    assert all(each in words_in(made) for each in ("(a) Cones", "(b) Holes &", "(c) Edges"))

    assert driver.window.documents.save_to(tmp_path / "scene.json")
    wait_until(lambda: "render scene.json" in dialog.command.text())
    monkeypatch.chdir(tmp_path)
    _, render, *words = shlex.split(dialog.command.text())
    for source in ([], ["points.csv", "--like"]):
        assert main([render, *source, *words]) == 0
        assert (tmp_path / "figure.pdf").read_bytes() == made.read_bytes()
    points[0] = (0.9, 0.2, 0.1)
    np.savetxt("points.csv", points, delimiter=",", fmt="%g")
    assert main([render, "points.csv", "--like", *words]) == 0
    assert "(c) Edges" in words_in("figure.pdf")
    assert unlike(rasterised(tmp_path / "figure.pdf", 72)[:100], rasterised(made, 72)[:100]) > 0.01


def test_the_command_rebuilds_a_zoomed_view(open_window, save_as, tmp_path, monkeypatch):
    driver = open_window(load_preset("figure1").with_camera(View.SPACE, Camera(radius=0.6)))
    dialog = opened_dialog(driver)
    path = save_as("made.pdf")
    driver.push(dialog.export)
    rows, columns, _ = rasterised(path, 72).shape
    assert rows / columns == pytest.approx(driver.canvas().height() / driver.canvas().width(), abs=0.01)
    driver.window.documents.save_to(tmp_path / "scene.json")
    wait_until(lambda: "render scene.json" in dialog.command.text())
    monkeypatch.chdir(tmp_path)
    assert main(shlex.split(dialog.command.text())[1:]) == 0
    assert (tmp_path / "figure.pdf").read_bytes() == path.read_bytes()


def test_a_point_dragged_outwards_leaves_the_figure_cropped_to_its_ink(open_window, save_as):
    driver = open_window()
    driver.drag(driver.node(0), driver.node(0) + QPoint(30, -60))
    assert driver.canvas().camera.radius < driver.canvas().picture.radius
    path = save_as("made.pdf")
    driver.push(opened_dialog(driver).export)
    inked = (rasterised(path, 72).min(axis=2) < 250).any(axis=1)
    assert inked[:6].any()
    assert inked[-6:].any()


def test_a_panel_keeps_a_point_that_only_a_wide_view_shows(open_window, save_as):
    driver = open_window(replace(load_preset("plane"), views=(View.SPACE,), selection=()))
    canvas = driver.canvas()
    assert canvas.width() > 1.3 * canvas.height()
    driver.click(QPoint(canvas.width() - 30, canvas.height() // 3))
    driver.window.edit_label()
    retype(driver.window.look.label, "Faraway\r")
    dialog = opened_dialog(driver)
    dialog.panels.add.menu().actions()[0].trigger()
    path = save_as("made.pdf")
    driver.push(dialog.export)
    assert "Faraway" in words_in(path)


@pytest.mark.parametrize("preset", ["motion", "counterexample"])
def test_a_playing_view_is_paused_for_its_preview(open_window, preset):
    driver = open_window(preset)
    player = driver.window.motion.play if preset == "motion" else driver.window.commands.tour
    player.setChecked(True)
    driver.window.figures.figure.trigger()
    assert not player.isChecked()
    wait_until(lambda: not driver.window.findChild(ExportDialog).preview.image.isNull())


def test_closing_the_dialog_stops_a_long_preview(open_window):
    driver = open_window()
    driver.session.load(Scene.of(np.random.default_rng(0).normal(size=(20_000, 40))))
    driver.session.cancel_solve()
    driver.window.figures.figure.trigger()
    dialog = driver.window.findChild(ExportDialog)
    wait_until(lambda: dialog.worker.busy)
    assert "Drawing" in dialog.report.text()
    dialog.reject()
    assert not dialog.worker.busy


def test_panels_are_moved_removed_frozen_and_undone(open_window):
    driver = open_window("figure4")
    panels = opened_dialog(driver).panels

    def views():
        return [panel.view for panel in driver.scene.panels]

    driver.push(panels.later)
    assert views() == [View.SPHERE, View.SPACE, View.GRAPH]
    driver.push(panels.frozen)
    assert np.array_equal(driver.scene.panels[1].points, driver.scene.points)
    driver.push(panels.remove)
    assert views() == [View.SPHERE, View.GRAPH]
    for _ in range(3):
        driver.session.undo()
    assert views() == [View.SPACE, View.SPHERE, View.GRAPH]
    assert panels.list.count() == 3


def test_the_preview_follows_the_window_and_refuses_a_bad_size(open_window):
    driver = open_window("figure3")
    dialog = opened_dialog(driver)
    before = dialog.preview.image
    driver.drag(QPoint(15, 15), QPoint(120, 60))
    wait_until(lambda: dialog.preview.image != before)
    pick(dialog.format, "PNG")
    retype(dialog.dpi, "600")
    wait_until(lambda: "2,008 ×" in dialog.report.text())
    retype(dialog.figure_width.lineEdit(), "5000mm")
    wait_until(lambda: "not between" in dialog.report.text())
    assert not dialog.export.isEnabled()
    assert dialog.preview.image.isNull()


def test_embedding_is_chosen_afresh_each_time_and_the_figure_opens_again(open_window, save_as):
    driver = open_window("figure2")
    dialog = opened_dialog(driver)
    assert not dialog.embed.isChecked()
    driver.push(dialog.embed)
    live = save_as("live.pdf")
    driver.push(dialog.export)
    QTest.keyClick(dialog, Qt.Key.Key_Escape)
    driver.window.activateWindow()
    wait_until(driver.window.isActiveWindow)
    dialog = opened_dialog(driver)
    bare = save_as("bare.pdf")
    driver.push(dialog.export)
    with pytest.raises(ValueError, match="holds no scene"):
        load_source(bare)

    other = open_window("figure1")
    other.window.documents.open(live)
    other.settle()
    assert np.array_equal(other.scene.points, driver.scene.points)
    assert other.session.path is None  # so that Save cannot write a scene over the figure


def test_a_failed_export_says_why_and_spares_the_old_file(open_window, save_as):
    driver = open_window("figure2")
    dialog = opened_dialog(driver)
    path = save_as("old.jpg")
    path.write_text("old")
    driver.push(dialog.export)
    assert "must end in .pdf" in dialog.findChild(QMessageBox).text()
    assert path.read_text() == "old"


def test_the_clipboard_gets_the_view_as_an_image_and_as_vector_art(open_window):
    driver = open_window("figure6")
    driver.press("Ctrl+Shift+C")
    offer = QGuiApplication.clipboard().mimeData()
    pixels = pixels_of(offer.imageData())
    assert pixels.shape[1] == 1004
    assert count_near(pixels, driver.session.theme.hole) > 20_000
    assert bytes(offer.data("application/pdf")).startswith(b"%PDF")
    assert b"<svg" in bytes(offer.data("image/svg+xml"))
    assert not any(b"conescope-scene" in bytes(offer.data(kind)) for kind in offer.formats())
    QGuiApplication.clipboard().clear()


def test_one_key_saves_the_open_views_and_never_over_an_earlier_shot(open_window, tmp_path, monkeypatch):
    monkeypatch.setattr(QStandardPaths, "writableLocation", lambda _: str(tmp_path))
    driver = open_window("welcome")
    (tmp_path / "conescope-1.png").write_text("old")
    driver.press("F12")
    assert (tmp_path / "conescope-1.png").read_text() == "old"
    views = np.hstack([driver.pixels(view) for view in driver.scene.views])
    assert unlike(rasterised(tmp_path / "conescope-2.png"), views) < 0.002


def test_a_recorded_drag_becomes_a_gif(open_window, save_as):
    driver = open_window("figure3")
    figures, start = driver.window.figures, driver.node(0)
    driver.press("F9")
    wait_until(lambda: figures.recording)
    driver.drag(start, start + QPoint(90, 70))
    wait_until(lambda: figures.recording[-1].points is driver.scene.points)
    driver.press("F9")
    dialog = driver.window.findChild(AnimationDialog)
    assert "recording" in dialog.motion.currentText()
    retype(dialog.pixels, "200")
    path = save_as("drag.gif")
    press_ok(driver, dialog)
    with Image.open(path) as film:
        assert (film.width, film.n_frames) == (200, len(figures.recording))
        first = np.asarray(film.convert("RGB")).astype(int)
        film.seek(film.n_frames - 1)
        assert unlike(first, np.asarray(film.convert("RGB")).astype(int)) > 0.003


def test_a_long_animation_shows_progress_and_can_be_cancelled(open_window, save_as, tmp_path):
    driver = open_window("figure6")
    driver.press("Ctrl+Shift+E")
    dialog = driver.window.findChild(AnimationDialog)
    retype(dialog.seconds, "60")
    path = save_as("old.gif")
    path.write_text("old")
    QTest.keyClick(dialog.seconds, Qt.Key.Key_Return)
    progress = driver.window.findChild(ExportProgress)
    wait_until(lambda: progress.isVisible() and progress.value() > 0)
    driver.push(progress.findChild(QPushButton))
    wait_until(lambda: not list(tmp_path.glob(".*.gif")))
    assert not progress.isVisible()
    assert path.read_text() == "old"


def test_a_label_is_edited_and_dragged_and_the_figure_follows(open_window, save_as):
    driver = open_window("figure2")
    canvas, look = driver.canvas(View.SPACE), driver.window.look

    def middle():
        (placed,) = [each for each in canvas.labels if each.label.owner == (0, "space x")]
        return QPoint(*np.rint(placed.box.reshape(2, 2).mean(axis=0) * canvas.pixels_per_point).astype(int))

    QTest.mouseDClick(canvas, LEFT, NO_KEY, middle())
    driver.release(middle(), View.SPACE)
    QTest.keyClicks(look.label, r"<b> $\nosuch$")
    assert "cannot be typeset" in look.advice.text()
    retype(look.label, r"Mine $\alpha$")
    QTest.keyClick(look.label, Qt.Key.Key_Return)
    driver.pixels(View.SPACE)
    assert "cannot be typeset" not in look.advice.text()

    target = middle() + QPoint(40, 90)
    driver.drag(middle(), target, View.SPACE)
    driver.pixels(View.SPACE)
    assert (middle() - target).manhattanLength() <= 3
    assert np.array_equal(driver.scene.points, load_preset("figure2").points)
    framing = as_seen(driver.session.frame.pictures[View.SPACE], canvas.camera, 300, 300)
    (placed,) = [each for each in framing.labels if each.label.owner == (0, "space x")]
    offset = placed.box.reshape(2, 2).mean(axis=0) - framing.lens.project(placed.label.position)[:2]
    on_screen = np.array((target - driver.node(0, View.SPACE)).toTuple()) / canvas.pixels_per_point
    assert offset == pytest.approx(on_screen, abs=1.5)

    path = save_as("labelled.pdf")
    driver.push(opened_dialog(driver).export)
    assert "Mine" in words_in(path)


def test_a_component_is_given_a_colour_and_loses_its_edges(open_window):
    driver = open_window("figure2")  # x₂ is selected, and x₃ is its component
    look, magenta = driver.window.look, (1, 0, 1)
    driver.window.tabs.setCurrentWidget(look.parent().parent())
    pick(look.scope, "components")
    driver.push(look.colour)
    chooser = look.findChild(QColorDialog)
    chooser.setCurrentColor("#ff00ff")
    press_ok(driver, chooser)
    pixels = driver.pixels(View.SPACE)
    for row in range(4):
        spot = driver.node(row, View.SPACE)
        assert count_near(pixels[spot.y(), spot.x()], magenta) == (row in (1, 2))
    between = (driver.node(5, View.SPACE) + driver.node(6, View.SPACE)) / 2
    window = np.s_[between.y() - 3 : between.y() + 4, between.x() - 3 : between.x() + 4]
    assert count_near(pixels[window], magenta, 110) > 0
    for _ in range(2):  # always, then never
        driver.push(look.boxes[Layer.EDGES])
    assert count_near(driver.pixels(View.SPACE)[window], magenta, 110) == 0
