"""The window with no pointer: everything is reached, and the focus is seen."""

import conescope
import numpy as np
from conescope.app.picture.theme import DARK
from conescope.app.scene.sources import load_preset
from conescope.app.scene.viewpoint import View
from conescope.app.ui.focus_ring import FocusRing
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QMessageBox
from window_driver import count_near, pixels_of, plain_text


def tab_stops(ui):
    """Every control that Tab comes to, as it comes to it."""
    start = ui.canvas()
    for _ in range(120):
        ui.press("Tab")
        yield QApplication.focusWidget()
        if QApplication.focusWidget() is start:
            return
    raise AssertionError("Tab never came back to the first view")


def rings(ui):
    return [ring for ring in ui.window.findChildren(FocusRing) if ring.isVisible()]


def test_tab_reaches_the_links_and_each_stop_is_ringed(open_window):
    ui = open_window("welcome")
    window, accent, reached = ui.window, ui.session.theme.components[0], set()
    assert not rings(ui)
    for control in tab_stops(ui):
        (ring,) = rings(ui)
        assert ring.parent() is control
        if control not in reached:
            top = pixels_of(ring.grab().toImage())[:2]
            assert count_near(top, accent) > control.width() // 2, control
        reached.add(control)
    assert {window.banner, window.inspector, window.tabs.tabBar(), ui.canvas(View.SPHERE)} <= reached
    assert window.status.counts not in reached  # it has no link now
    ui.click(ui.node(2))
    ui.click(QPoint(2, 2), View.SPHERE)
    assert not rings(ui)


def test_a_failed_assumption_is_followed_by_keyboard(open_window):
    ui = open_window("grid")
    next(control for control in tab_stops(ui) if control is ui.window.status.counts)
    ui.press("Return")
    assert list(ui.scene.selection) == np.flatnonzero(ui.solution.fails_assumption1).tolist() != []
    assert "inside of a facet" in ui.window.status.counts.toolTip()


def test_f6_goes_through_the_views(open_window):
    ui = open_window("welcome")
    ui.window.layers.setFocus()
    for view in (View.SPACE, View.SPHERE, View.SPACE):
        ui.press("F6")
        assert [ring.parent() for ring in rings(ui)] == [ui.canvas(view)] == [QApplication.focusWidget()]


def test_a_tabs_mnemonic_brings_the_keyboard_to_its_page(open_window):
    ui = open_window("plane")
    ui.press("Alt+P", "Tab")
    assert QApplication.focusWidget() is ui.window.points.table


def test_the_keyboard_stays_with_the_views_when_they_change(open_window):
    ui = open_window("welcome")
    ui.window.documents.start(load_preset("counterexample"))
    ui.settle()
    assert QApplication.focusWidget() is ui.canvas(View.PROJECTION)
    ui.press("]")
    assert (ui.scene.selection, ui.window.status.message.text()) == ((0,), "Selected x₁.")


def test_h_goes_through_every_hole_and_a_puts_a_point_in_it(open_window):
    ui = open_window("welcome")
    holes, chosen = conescope.residual_holes(conescope.solve(ui.scene.points)), []
    for _ in holes:
        ui.press("H")
        chosen.append(holes.containing(np.array(ui.scene.hole)))
        assert "Residual hole" in plain_text(ui.window.inspector)
    assert sorted(chosen) == list(range(len(holes)))
    ui.press("A")
    assert holes.containing(ui.scene.points[-1]) == chosen[-1]
    ui.press("Ctrl+Z")
    assert ui.window.status.message.text() == "Undone: add point."


def test_the_terms_are_one_key_away(open_window, monkeypatch):
    shown = []
    monkeypatch.setattr(QMessageBox, "about", lambda _, title, text: shown.append(text))
    open_window("plane").press("Shift+F1")
    assert all(term in shown[0] for term in ("X±", "β", "Assumption 1", "Assumption 2", "Residual hole"))


def test_the_theme_changes_in_every_window_and_in_its_links(open_window):
    first, second = open_window("welcome"), open_window("plane")
    first.window.banner.grab()
    second.press("Ctrl+D")
    assert (first.session.theme, first.window.commands.dark.isChecked()) == (DARK, True)
    banner = pixels_of(first.window.banner.grab().toImage())
    assert count_near(banner, DARK.components[0]) > 50
