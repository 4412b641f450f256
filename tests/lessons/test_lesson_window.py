"""Giving and writing lessons in the real window."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conescope.app.export.lesson_text import load_lesson
from conescope.app.scene.lessons.lesson import COURSE
from conescope.app.scene.lessons.lesson_file import course_lesson
from conescope.app.scene.lessons.text import Tone
from conescope.app.scene.sources import load_preset
from conescope.app.ui.lesson_window import LessonWindow
from conescope.app.ui.recovery import recovery_folder
from PySide6.QtCore import QEvent, QPoint, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox
from window_driver import Driver, count_near, pixels_of, wait_until

KEPT = Path(__file__).parents[1] / "cases" / "version1.lesson"
Button = QMessageBox.StandardButton


class Student(Driver):
    @property
    def place(self):
        return self.window.player.place

    @property
    def text(self):
        return " ".join(passage.text for passage in self.window.panel.prose.passages)

    @property
    def tones(self):
        return [passage.tone for passage in self.window.panel.prose.passages]

    def arrive(self, *shortcuts):
        """Type, and cut the glide short as any key does."""
        self.press(*shortcuts)
        QTest.keyClick(self.window, Qt.Key.Key_Shift)
        self.window.player.arrive()
        self.settle()

    def go(self, number):
        self.window.go(number - 1)
        self.arrive()


def lesson_windows():
    return [
        each for each in QApplication.topLevelWidgets() if isinstance(each, LessonWindow) and each.isVisible()
    ]


def answer(button):
    """Press this in the next message box."""

    def press():
        box = QApplication.activeModalWidget()
        box.button(button).click() if isinstance(box, QMessageBox) else QTimer.singleShot(10, press)

    QTimer.singleShot(0, press)


@pytest.fixture
def main(open_window, qapp):
    yield open_window()
    for window in lesson_windows():
        window.files.may_discard = window.documents.may_discard = lambda: True
        window.edit.setChecked(False)
        window.close()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def choose(main, qtbot):
    """Picks an entry of the opening window's Lessons menu, and gives the new window's Student."""

    def chosen(words):
        menu, before = main.window.lessons.menu, lesson_windows()
        menu.aboutToShow.emit()
        next(
            each for each in menu.actions() if words in each.text().replace("&", "") and each.isVisible()
        ).trigger()
        (window,) = set(lesson_windows()) - set(before)
        with qtbot.waitActive(window):
            window.activateWindow()
        student = Student(window)
        student.arrive()
        return student

    return chosen


def test_a_clicker_walks_the_whole_course_readably_at_720_pixels(choose):
    student = choose(COURSE["ssc"])
    window = student.window
    student.press("F5")
    assert window.isFullScreen()
    assert not window.menuBar().isVisible()
    window.setFixedSize(1280, 720)
    for name in COURSE:
        for place, step in enumerate(course_lesson(name).steps):
            student.settle()
            assert (window.files.origin, student.place, window.panel.title.text()) == (
                name,
                place,
                step.title,
            )
            np.testing.assert_array_equal(student.solution.points, step.scene.points)
            assert student.tones
            assert Tone.WITHDRAWN not in student.tones
            assert window.panel.prose.font_size >= 24
            assert window.panel.prose.verticalScrollBar().maximum() == 0
            assert (
                count_near(pixels_of(window.panel.prose.grab().toImage()), student.session.theme.ink, 40)
                > 2000
            )
            assert not any("left out" in note for note in student.canvas().picture.notes)
            assert student.canvas().pixels_per_point == 3
            assert (student.pixels_now().std(axis=2) > 10).sum() > 200
            if step.shown:
                student.press("PgDown")
                assert (student.place, window.player.parts()[0]) == (place, step.shown + 1)
                window.all.trigger()
                student.settle()
                assert Tone.DONE in student.tones
            student.arrive("PgDown")
    assert not window.next.isEnabled()
    student.press("Esc")
    assert (window.isFullScreen(), window.menuBar().isVisible()) == (False, True)
    assert student.canvas().pixels_per_point == 2


def test_numbers_follow_a_drag_and_the_task_notices(choose):
    student = choose(COURSE["ssc"])
    student.go(6)
    assert ("costs 1.43" in student.text, student.tones[-1]) == (True, Tone.TASK)
    student.hold(student.node(0), student.at((0.675, 0.6, 0)))
    wait_until(lambda: f"costs {student.solution.l1_norms[0]:.3f}" in student.text)
    assert student.tones[-1] is Tone.DONE
    student.release(student.at((0.675, 0.6, 0)))
    student.arrive("Ctrl+Shift+R")
    assert ("costs 1.43" in student.text, student.tones[-1]) == (True, Tone.TASK)


def test_a_step_glides_in_and_a_key_in_mid_flight_acts_on_the_step_itself(choose):
    student = choose(COURSE["ssc"])
    student.go(10)
    heights = set()
    student.session.scene_changed.connect(lambda: heights.add(student.scene.points[2, 1]))
    student.window.next.trigger()
    student.window.player._clock.setCurrentTime(350)
    wait_until(lambda: not student.window.player.gliding)
    assert any(1 < height < 1.12 for height in heights)
    assert student.scene.points[2, 1] == 1.12
    student.window.back.trigger()
    student.press("A")
    np.testing.assert_array_equal(student.scene.points[:5], student.window.player.step.scene.points)
    assert len(student.scene.points) == 6


def test_moving_on_works_whatever_was_done_and_the_users_scene_is_untouched(main, choose):
    main.drag(main.node(0), main.node(0) + QPoint(30, 0))
    own = main.scene
    student = choose(COURSE["theorem5"])
    for keys, place in ((["PgDown"], 1), (["Ctrl+Shift+R"], 1), (["PgUp"], 0)):
        student.press("Ctrl+A", "Del")
        assert (len(student.scene.points), Tone.WITHDRAWN in student.tones) == (0, True)
        student.arrive(*keys)
        assert (student.place, Tone.WITHDRAWN in student.tones) == (place, False)
    student.window.documents.start(load_preset("cube"))
    student.settle()
    assert "Another scene" in student.text
    student.press("Ctrl+L")
    for key in (Qt.Key.Key_End, Qt.Key.Key_Return):
        QTest.keyClick(student.window.panel.steps.view(), key)
    student.arrive()
    assert student.window.panel.title.text() == "Why Assumption 2 is needed"
    assert student.window.close()
    assert (main.scene is own, main.session.modified) == (True, True)


def test_points_clicked_into_a_hole_join_the_graph(choose):
    student = choose(COURSE["theorem9"])
    student.go(4)
    student.press("H")
    assert student.tones[-1] is Tone.DONE
    student.go(10)
    for offset in ((-40, -30), (45, -35), (0, 60), (5, 0)):
        student.click(student.canvas().rect().center() + QPoint(*offset))
    assert (len(student.scene.points), student.tones[0]) == (13, Tone.DONE)
    assert "4 points added, the graph has 1 component" in student.text
    assert count_near(student.pixels(), student.session.theme.partner) > 300


def test_a_point_is_chosen_and_moved_by_keyboard(choose):
    student = choose(COURSE["theorem5"])
    student.go(2)
    assert Tone.DONE not in student.tones
    student.press("]", *["Shift+Down"] * 15)
    assert Tone.DONE in student.tones


def test_the_challenge_is_met_by_keyboard(choose):
    student = choose(COURSE["theorem9"])
    student.go(10)
    student.press(*["H", "A"] * 4)
    assert (len(student.scene.points), student.tones[0]) == (13, Tone.DONE)


def test_a_lecturer_writes_reorders_and_saves_a_lesson(choose, tmp_path, monkeypatch):
    author = choose("New lesson")
    window, editor = author.window, author.window.editor
    assert window.minimumSizeHint().width() <= 1366
    assert window.minimumSizeHint().height() <= 700
    QTest.keyClicks(editor.text, "It costs [[cost x1]].")
    author.settle()
    assert author.text == f"It costs {author.solution.l1_norms[0]:.2f}."
    author.drag(author.node(1), author.node(1) + QPoint(25, 10))
    moved = author.scene.points
    author.arrive("Ctrl+K")
    QTest.keyClicks(editor.title, "Moved")
    QTest.keyClicks(editor.drawings, "cones x2")
    assert author.scene.stage.drawings == ("cones x2",)
    author.arrive("Alt+Up", "Alt+Del")
    QTest.keyClicks(editor.text, "So. ")
    author.arrive("Alt+Z")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "mine"), ""))
    assert window.isWindowModified()
    author.press("Ctrl+S")
    assert not window.isWindowModified()
    first, second = load_lesson(tmp_path / "mine.lesson").steps
    assert (first.title, first.drawings, first.scene.selection) == ("Moved", ("cones x2",), (1,))
    assert second.text == "So. It costs [[cost x1]]."
    np.testing.assert_array_equal(first.scene.points, moved)
    np.testing.assert_array_equal(second.scene.points, load_preset("welcome").points)


def test_saving_offers_to_keep_a_drag_in_its_step(choose, tmp_path):
    author = choose("New lesson")
    window, path = author.window, tmp_path / "mine.lesson"
    assert window.files.save_to(path)
    assert not window.isWindowModified()
    author.drag(author.node(1), author.node(1) + QPoint(25, 10))
    assert window.isWindowModified()
    answer(Button.Save)
    author.press("Ctrl+S")
    np.testing.assert_array_equal(load_lesson(path).steps[0].scene.points, author.scene.points)
    assert not window.isWindowModified()


def test_ctrl_k_captures_from_within_the_text_and_tab_leads_back_to_it(choose):
    author = choose("New lesson")
    QTest.keyClicks(author.window.editor.text, "Keep this")
    author.arrive("Home", "Ctrl+K", "Tab")
    assert [step.text for step in author.window.player.lesson.steps] == ["Keep this", ""]
    assert author.window.editor.text.hasFocus()


def test_an_edited_lesson_is_never_lost_unasked(choose, tmp_path):
    author = choose(COURSE["ssc"])
    window = author.window
    author.press("Ctrl+Shift+L")
    author.drag(author.node(0), author.node(0) + QPoint(25, 10))
    moved = author.scene.points
    answer(Button.Cancel)
    author.arrive("PgDown")
    assert (author.place, author.scene.points is moved) == (0, True)
    answer(Button.Cancel)
    window.documents.start(load_preset("cube"))
    assert author.scene.points is moved
    answer(Button.Save)
    author.arrive("PgDown")
    assert (author.place, window.player.lesson.steps[0].scene.points is moved) == (1, True)

    QTest.keyClicks(window.editor.text, "$")
    wait_until(lambda: "not closed" in window.editor.problem.text())
    assert not window.files.save_to(tmp_path / "mine.lesson")
    wait_until(
        lambda: any("in step 2" in each.text() and each.close() for each in window.findChildren(QMessageBox))
    )
    answer(Button.Cancel)
    assert not window.close()

    # As a crash leaves it: a copy with no lock.
    wait_until(lambda: any('"$Sparse' in each.read_text() for each in recovery_folder().glob("[!.]*.lesson")))
    (copy,) = recovery_folder().glob("[!.]*.lesson")
    (recovery_folder() / "left.lesson").write_bytes(copy.read_bytes())
    answer(Button.Discard)
    assert window.close()
    assert not copy.exists()
    recovered = choose("Recover").window
    assert recovered.player.lesson.steps[1].text.startswith("$Sparse")
    assert recovered.isWindowModified()


def test_a_lessons_scene_can_be_taken_away(choose, qapp):
    student = choose(COURSE["circle"])
    before = set(qapp.topLevelWidgets())
    student.window.take_away.trigger()
    (window,) = (each for each in set(qapp.topLevelWidgets()) - before if hasattr(each, "session"))
    assert (window.session.scene.stage, window.session.scene.selection) == (None, (0,))
    assert window.session.scene.style == student.scene.style
    assert window.close()


def test_the_plain_window_loads_no_lesson_machinery():
    script = (
        "import sys, conescope.app.ui.window\n"
        "print(*sorted(name.split('.')[-1] for name in sys.modules if 'lesson' in name or '.proof' in name))"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert loaded.split() == ["lesson", "lesson_actions", "lessons"]


def test_no_two_actions_share_a_key(choose):
    window = choose("New lesson").window
    keys = [
        key.toString()
        for each in window.findChildren(QAction)
        if each.isEnabled()
        for key in each.shortcuts()
    ]
    assert {"PgDown", "Ctrl+K"} < set(keys)
    assert [key for key in keys if keys.count(key) > 1] == []


def test_a_lesson_file_opens_like_any_other_and_a_broken_one_says_why(main, tmp_path):
    (tmp_path / "bad.lesson").write_text(KEPT.read_text(encoding="utf-8").replace("reached", "nothing"))
    main.window.documents.open(tmp_path / "bad.lesson")
    main.settle()
    (box,) = main.window.findChildren(QMessageBox)
    assert "in step 2 (“A walk”), there is no value called “nothing”" in box.text()
    box.close()
    main.window.documents.open(KEPT)
    main.settle()
    assert [window.files.origin for window in lesson_windows()] == [KEPT]
