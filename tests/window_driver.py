"""Driving the real window with real Qt events, and reading its pixels."""

import time

import numpy as np
from conescope.app.ui.worker import Worker
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage, QKeySequence, QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

LEFT = Qt.MouseButton.LeftButton
SHIFT = Qt.KeyboardModifier.ShiftModifier
CONTROL = Qt.KeyboardModifier.ControlModifier
NO_KEY = Qt.KeyboardModifier.NoModifier


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while True:
        QApplication.processEvents()
        if condition():
            return
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.002)


def pixels_of(image):
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def count_near(pixels, colour, slack=14):
    """How many pixels have nearly this RGBA colour."""
    return int((np.abs(pixels - 255 * np.asarray(colour)[:3]).max(axis=-1) <= slack).sum())


def plain_text(label):
    """What a label of markup reads as, on one line."""
    return " ".join(QTextDocumentFragment.fromHtml(label.text()).toPlainText().split())


def _along(slider, share):
    return QPoint(round(8 + share * (slider.width() - 16)), slider.height() // 2)


class Driver:
    def __init__(self, window):
        self.window, self.session = window, window.session

    @property
    def scene(self):
        return self.session.scene

    @property
    def solution(self):
        assert self.session.frame.study, self.session.problem
        return self.session.frame.study.solution

    def canvas(self, view=None):
        return self.window.panels[view or self.scene.views[0]].canvas

    def settle(self):
        """Wait for every solve, check and label."""
        workers, panels = self.window.findChildren(Worker), self.window.panels.values()
        for _ in range(2):
            wait_until(
                lambda: (
                    not any(worker.busy for worker in workers)
                    and not any(panel.isVisible() and panel.canvas.labels_pending for panel in panels)
                )
            )

    def at(self, position, view=None):
        """Where a position of the picture is in its canvas."""
        canvas = self.canvas(view)
        x, y, _ = canvas.lens(canvas.picture).project(np.asarray(position, float)) * canvas.pixels_per_point
        return QPoint(round(x), round(y))

    def node(self, index, view=None):
        return self.at(self.canvas(view).picture.nodes[index], view)

    def click(self, point, view=None, keys=NO_KEY):
        QTest.mouseClick(self.canvas(view), LEFT, keys, point)
        self.settle()

    def hold(self, start, end, view=None, keys=NO_KEY, button=LEFT, steps=4):
        """Press and move, leaving the button down."""
        QTest.mousePress(self.canvas(view), button, keys, start)
        for step in range(1, steps + 1):
            self.move(start + (end - start) * (step / steps), view)

    def move(self, point, view=None):
        QTest.mouseMove(self.canvas(view), point)
        self.settle()

    def release(self, point, view=None, button=LEFT):
        QTest.mouseRelease(self.canvas(view), button, NO_KEY, point)
        self.settle()

    def drag(self, start, end, view=None, keys=NO_KEY, button=LEFT):
        self.hold(start, end, view, keys, button)
        self.release(end, view, button)

    def press(self, *shortcuts):
        """Type shortcuts such as "Ctrl+Z" into whatever has the keyboard."""
        for shortcut in shortcuts:
            QTest.keySequence(QApplication.focusWidget() or self.canvas(), QKeySequence(shortcut))
            self.settle()

    def push(self, button):
        """Click a button or a check box."""
        QTest.mouseClick(button, LEFT, NO_KEY, QPoint(8, button.height() // 2))
        self.settle()

    def grab_slider(self, slider):
        share = (slider.value() - slider.minimum()) / (slider.maximum() - slider.minimum())
        QTest.mousePress(slider, LEFT, NO_KEY, _along(slider, share))
        assert slider.isSliderDown()

    def move_slider(self, slider, share):
        QTest.mouseMove(slider, _along(slider, share))
        self.settle()

    def release_slider(self, slider):
        QTest.mouseRelease(slider, LEFT)
        self.settle()

    def pixels(self, view=None):
        """What is on the screen once the marks of changed edges have faded."""
        wait_until(lambda: not self.session.emphasis)
        return self.pixels_now(view)

    def pixels_now(self, view=None):
        canvas = self.canvas(view)
        while True:
            self.settle()
            image = canvas.grabFramebuffer()
            if not canvas.labels_pending:  # this paint may be the first to ask for them
                return pixels_of(image)
