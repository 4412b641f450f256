"""Where each action stands in the menus and the toolbar."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from ..scene.sources import load_preset, preset_names
from .widgets import styled, tool_button, with_tip

if TYPE_CHECKING:
    from .window import Window

Entry = QAction | QMenu | str | None  # text is a caption, and None a separator

_PRESET_GROUPS = (
    ("welcome", "plane", "cloud", "same-cone"),
    ("cube", "icosahedron", "grid"),
    ("counterexample", "linked-rings", "merging"),
    ("line-and-plane", "lines-and-planes", "noise", "outliers", "motion"),
)


def build_menus(window: "Window") -> None:
    do = window.commands
    presets = _presets_menu(window)
    menus: dict[str, list[Entry]] = {
        "&File": [
            *(do.new_3d, do.new_2d, do.random, presets, None),
            *(do.open, do.recover, None, do.save, do.save_as, None),
            *(*window.figures.entries, *window.data.file_entries, None, do.quit),
        ],
        "&Edit": [
            *(do.undo, do.redo, None, *window.data.edit_entries, do.add, do.delete, do.relabel, None),
            *(do.perturb, do.normalise, do.normalise_selected, None),
            *(do.select_all, do.select_none, do.select_component),
            *(do.select_next, do.select_previous, do.select_another, do.select_hole),
        ],
        "&Drag": [*do.constraints.values(), None, do.snap_to_grid, do.snap_to_unit],
        "&View": [
            *(*do.views.values(), None, do.next_view, do.fit, do.zoom_in, do.zoom_out, None),
            *(do.perspective, do.flat_map, do.transition, do.stereographic, do.tour, do.lay_out, None),
            *(dock.toggleViewAction() for dock in window.docks),
            *(None, do.dark),
        ],
        "E&xperiments": [do.counterexample, do.phase_diagram, do.robustness],
        "&Help": [do.controls, do.terms, do.about],
    }
    for title, entries in menus.items():
        menu = window.menuBar().addMenu(title)
        for entry in entries:
            if isinstance(entry, QAction):
                menu.addAction(entry)
            elif isinstance(entry, QMenu):
                menu.addMenu(entry)
            else:
                menu.addSeparator()
    window.menuBar().insertMenu(menu.menuAction(), window.lessons.menu)

    toolbar = window.addToolBar("Tools")
    toolbar.setMovable(False)
    toolbar.toggleViewAction().setVisible(False)
    snap = with_tip(QMenu("Snap", window), "Snap dragged points to the grid, or to unit length")
    snap.addActions([do.snap_to_grid, do.snap_to_unit])
    _fill(toolbar, [window.lessons.menu, presets, None, do.undo, do.redo, None])
    _fill(toolbar, ["Drag", *do.constraints.values(), snap, None, do.perturb, do.normalise])
    spring = QWidget(toolbar)
    spring.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
    toolbar.addWidget(spring)
    _fill(toolbar, ["Views", *do.views.values(), None, window.figures.figure])


def _fill(toolbar: QToolBar, entries: Iterable[Entry]) -> None:
    for entry in entries:
        if isinstance(entry, QAction):
            toolbar.addAction(entry)
        elif isinstance(entry, QMenu):
            button = tool_button(f"{entry.title().replace('&', '')} ▾", entry.toolTip())
            button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
            button.setMenu(entry)
            toolbar.addWidget(button)
        elif entry:
            toolbar.addWidget(styled(QLabel(f"{entry}:"), "caption"))
        else:
            toolbar.addSeparator()


def _presets_menu(window: "Window") -> QMenu:
    menu = with_tip(QMenu("&Presets", window), "Ready-made scenes, and random ones")

    def fill() -> None:
        if not menu.isEmpty():
            return
        others = [name for name in preset_names() if not any(name in group for group in _PRESET_GROUPS)]
        for group in (*_PRESET_GROUPS, others):
            for scene in map(load_preset, group):
                menu.addAction(scene.title, partial(window.documents.start, scene))
            menu.addSeparator()
        menu.addActions([window.commands.random, window.commands.new_2d, window.commands.new_3d])

    menu.aboutToShow.connect(fill)
    return menu
