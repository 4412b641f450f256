"""The Help menu's two pages."""

from importlib.metadata import version

from PySide6.QtWidgets import QMessageBox, QWidget

_CONTROLS = {
    "Click empty space": "Add a point",
    "Drag a point": "Move it, with any others that are selected",
    "Shift-click, Shift-drag": "Select several. Two selected points are compared by Theorem 5",
    "Drag empty space": "Turn a 3D view, or pan a flat one",
    "Right-drag": "Pan",
    "Wheel, + and −": "Zoom. F fits the picture",
    "Arrow keys": "Nudge the selection; with Shift, ten times as far",
    "Ctrl + arrow keys": "Turn the view; with Shift, pan it",
    "[ and ]": "Select the previous or next point; } selects one more",
    "V, R, S, X, Y, Z": "Drag freely, along the ray, on the sphere, or along an axis",
    "G, U": "Snap to the grid, or to unit length",
    "Ctrl-drag empty space": "Turn a projection through its dropped axis",
    "Ctrl+V, Ctrl+C": "Paste points, or copy the selected ones",
    "Ctrl+1 to Ctrl+7": "Open or close a view",
    "Esc": "Cancel a drag or a long solve, or select nothing",
}


def show_controls(parent: QWidget) -> None:
    rows = "".join(
        f"<tr><td><nobr><b>{keys}</b></nobr></td><td>{effect}</td></tr>" for keys, effect in _CONTROLS.items()
    )
    QMessageBox.about(parent, "Controls", f'<table cellpadding="3">{rows}</table>')


def show_about(parent: QWidget) -> None:
    QMessageBox.about(
        parent,
        "About conescope",
        f"<h3>conescope {version('conescope')}</h3>"
        "<p>See why Sparse Subspace Clustering graphs are connected, or are not.</p>"
        "<p>The theorems and the counterexample are from <i>Graph Connectivity in Sparse Subspace "
        "Clustering</i> by Behrooz Nasihatkon and Richard Hartley (CVPR 2011). Theorem 5 is shown here with "
        "an exception that the paper leaves out: two inner points can share a cone without being "
        "neighbours.</p>",
    )
