import csv
from dataclasses import replace
from pathlib import Path

import conescope
import numpy as np
import pytest
from conescope.app.scene import edits
from conescope.app.scene.document import Scene
from conescope.app.scene.style import Colouring, Grouping
from conescope.app.ui import launch
from conescope.app.ui.import_dialog import ImportDialog
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox
from window_driver import LEFT, NO_KEY, Driver

FILES = Path(__file__).parents[1] / "cases" / "files"
PLAIN = np.loadtxt(FILES / "plain.csv", delimiter=",")
WIDE = np.random.default_rng(0).normal(size=(6, 9))
CELLS = "0,5\t1\t2\r\n3\t4,25\t5\r\n"  # as a German spreadsheet copies them


def drop(driver, what):
    offer = QMimeData()
    offer.setText(what) if isinstance(what, str) else offer.setUrls([QUrl.fromLocalFile(what)])
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPointF(300, 300), Qt.DropAction.CopyAction, offer, LEFT, NO_KEY)
        QApplication.sendEvent(driver.window, event)
    driver.settle()


def paste(driver, text):
    QApplication.clipboard().setText(text)
    driver.press("Ctrl+V")


def shown(driver, kind=ImportDialog):
    return next((each for each in driver.window.findChildren(kind) if each.isVisible()), None)


def pick(driver, box, text):
    """Choose from a list by keyboard."""
    while box.currentIndex() != (wanted := box.findText(text)):
        assert wanted >= 0
        QTest.keyClick(box, Qt.Key.Key_Down if box.currentIndex() < wanted else Qt.Key.Key_Up)
        driver.settle()


@pytest.mark.parametrize("name", ["names-and-labels.csv", "columns.mat"])
def test_a_plain_file_opens_at_once_and_the_window_says_what_was_read(name, open_window):
    driver = open_window()
    drop(driver, FILES / name)
    assert not shown(driver)
    np.testing.assert_array_equal(driver.solution.points, PLAIN)
    assert f"{name}: 8 points in 3 dimensions" in driver.window.banner.text()
    assert driver.session.path is None  # so Save never writes over the data


def test_the_dialog_asks_until_nothing_is_ambiguous(open_window, tmp_path):
    np.savez(tmp_path / "a.npz", train=WIDE, test=PLAIN, batch=np.arange(9))
    driver = open_window()
    drop(driver, tmp_path / "a.npz")
    dialog = shown(driver)
    assert not dialog.open_button.isEnabled()
    assert [button.text() for button in dialog.answers] == ["train (6×9)", "test (8×3)"]
    driver.push(dialog.answers[0])
    driver.push(dialog.answers[0])
    assert dialog.summary.text() == "6 points in 9 dimensions"
    driver.push(dialog.ways["columns"])
    pick(driver, dialog.labels, "batch (9)")
    assert dialog.summary.text() == "9 points in 6 dimensions"
    assert float(dialog.table.item(2, 1).text().replace("−", "-")) == pytest.approx(WIDE[0, 2], rel=1e-5)
    driver.push(dialog.open_button)
    np.testing.assert_array_equal(driver.scene.points, WIDE.T)
    np.testing.assert_array_equal(driver.scene.truth, np.arange(9))


def marked(dialog):
    table = dialog.table
    items = (
        table.item(row, column) for row in range(table.rowCount()) for column in range(table.columnCount())
    )
    return [item.text() for item in items if item.background().style() != Qt.BrushStyle.NoBrush]


def test_a_question_shows_its_cells_and_its_answer_can_be_changed(open_window, tmp_path):
    truth = [1, 2] * 4
    np.save(tmp_path / "a.npy", np.column_stack([PLAIN, truth]).T)
    driver = open_window()
    drop(driver, tmp_path / "a.npy")
    dialog = shown(driver)
    assert list(map(float, marked(dialog))) == truth
    driver.push(dialog.answers[0])
    assert (dialog.summary.text(), dialog.labels.currentText()) == ("8 points in 3 dimensions", "row 4")
    assert not marked(dialog)
    dialog.columns.setCurrentRow(3)
    QTest.keyClick(dialog.columns, Qt.Key.Key_Space)
    driver.settle()
    driver.push(dialog.open_button)
    np.testing.assert_array_equal(driver.scene.points, np.column_stack([PLAIN, truth]))
    assert driver.scene.truth is None


def test_a_file_can_be_read_another_way_until_another_scene_opens(open_window):
    driver = open_window()
    assert not driver.window.data.reread.isEnabled()
    drop(driver, FILES / "header.csv")
    driver.press("Ctrl+Shift+O")
    dialog = shown(driver)
    dialog.columns.setCurrentRow(1)
    QTest.keyClick(dialog.columns, Qt.Key.Key_Space)
    driver.settle()
    assert dialog.summary.text() == "8 points in 2 dimensions"
    driver.push(dialog.open_button)
    np.testing.assert_array_equal(driver.scene.points, PLAIN[:, ::2])
    driver.window.commands.new_3d.trigger()
    assert not driver.window.data.reread.isEnabled()


def test_bad_data_is_refused_and_the_scene_stays(open_window):
    driver = open_window(WIDE[:, :3])
    before = driver.scene.points
    drop(driver, FILES / "bad-nan.csv")
    assert "line 6, column 2" in shown(driver).detail.text()
    assert marked(shown(driver)) == ["NaN"]
    assert not shown(driver).open_button.isEnabled()
    QTest.keyClick(shown(driver), Qt.Key.Key_Escape)
    drop(driver, "<b>no table</b>")
    assert "There are no points" in shown(driver, QMessageBox).text()
    assert driver.scene.points is before


def test_a_faulty_row_can_be_left_out(open_window):
    driver = open_window()
    drop(driver, FILES / "bad-nan.csv")
    dialog = shown(driver)
    dialog.columns.setCurrentRow(0)
    assert dialog.columns.currentItem().text() == "row 6"
    QTest.keyClick(dialog.columns, Qt.Key.Key_Space)
    driver.settle()
    driver.push(dialog.open_button)
    np.testing.assert_array_equal(driver.scene.points, np.delete(PLAIN, 4, axis=0))


def test_pasted_cells_of_another_dimension_become_the_scene(open_window):
    driver = open_window(WIDE[:, :2])
    paste(driver, CELLS)
    np.testing.assert_array_equal(driver.scene.points, [[0.5, 1, 2], [3, 4.25, 5]])


@pytest.mark.parametrize(("button", "count"), [("add_button", 10), ("open_button", 2)])
def test_pasted_cells_that_fit_may_be_added_or_opened(button, count, open_window):
    driver = open_window(PLAIN)
    paste(driver, CELLS)
    driver.push(getattr(shown(driver), button))
    assert len(driver.solution.points) == count
    np.testing.assert_array_equal(driver.scene.points[-2:], [[0.5, 1, 2], [3, 4.25, 5]])


def test_unsaved_work_survives_a_paste_that_is_cancelled(open_window, monkeypatch):
    driver = open_window(WIDE[:, :2])
    driver.press("A")
    monkeypatch.setattr(QMessageBox, "exec", lambda _: QMessageBox.StandardButton.Cancel)
    paste(driver, CELLS)
    assert driver.scene.points.shape == (7, 2)


def test_copied_points_paste_exactly_with_names_and_labels_as_one_step(open_window):
    scene = replace(Scene.of(WIDE[:4, :3]), names=("a", "=b", "c", "d"), truth=np.array([0, 1, 0, 1]))
    driver = open_window(edits.selected(replace(scene, classes=("left", "right")), (1, 2)))
    driver.press("Ctrl+C")
    assert QApplication.clipboard().text().startswith('name\tx\ty\tz\ttrue_label\n"\'=b"\t')
    driver.press("Ctrl+V")
    np.testing.assert_array_equal(driver.scene.points, WIDE[[0, 1, 2, 3, 1, 2], :3])
    assert driver.scene.names[4:] == ("=b", "c")
    assert [driver.scene.class_of(row) for row in (0, 4, 5)] == ["left", "right", "left"]
    driver.press("Ctrl+Z")
    assert len(driver.scene.points) == 4
    QApplication.clipboard().clear()


def test_every_export_is_written_with_the_clusters_on_show(open_window, tmp_path, monkeypatch):
    driver = open_window(replace(Scene.of(PLAIN), grouping=Grouping(Colouring.CLUSTERS, 2)))
    monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *given: (str(tmp_path / Path(given[2]).name), "")
    )
    for action in driver.window.data.exports.actions():
        action.trigger()
        driver.settle()
    assert len(list(tmp_path.glob("scene-*"))) == 7
    for name in ("points.csv", "graph.npz", "graph.mat"):
        np.testing.assert_array_equal(conescope.read_points(tmp_path / f"scene-{name}"), PLAIN)
    rows = csv.DictReader((tmp_path / "scene-labels.csv").read_text().splitlines())
    clusters = driver.session.frame.study.clustering(driver.scene).labels.tolist()
    assert [int(row["cluster"]) for row in rows] == clusters
    assert set(clusters) == {0, 1}


def test_show_takes_reading_options_and_asks_without_them(open_window, tmp_path):
    np.save(tmp_path / "a.npy", WIDE)
    with pytest.raises(ValueError, match="line 6"):
        launch.show(FILES / "bad-nan.csv", block=False)
    for options, shape in (({}, (0, 3)), ({"points_in": "columns"}, (9, 6))):
        driver = Driver(launch.show(tmp_path / "a.npy", block=False, **options))
        driver.settle()
        assert (driver.scene.points.shape, bool(shown(driver))) == (shape, not options)
        driver.window.close()
