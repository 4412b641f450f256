"""The Help menu's pages."""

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
    "H": "Select the next hole; A then puts a point in it",
    "V, R, S, X, Y, Z": "Drag freely, along the ray, on the sphere, or along an axis",
    "G, U": "Snap to the grid, or to unit length",
    "Ctrl-drag empty space": "Turn a projection through its dropped axis",
    "Ctrl+V, Ctrl+C": "Paste points, or copy the selected ones",
    "Ctrl+1 to Ctrl+7": "Open or close a view; F6 gives the next one the keyboard",
    "Esc": "Cancel a drag or a long solve, or select nothing",
}
ASSUMPTIONS = {
    1: "A point’s ray leaves the polytope through the inside of a facet, not through a smaller face",
    2: "A point has only one cheapest sum: there is no tie",
}
_TERMS = {
    "a, ‖a‖₁": "The coefficients of the cheapest sum of other points that makes x, and its cost Σ|aⱼ|",
    "Neighbours": "The points that this sum uses. An edge leads from x to each",
    "Component": "Points that edges connect, in either direction",
    "X±": "The points and their negatives, which are drawn hollow",
    "Polytope": "The convex hull of the other points of X±",
    "y, β": "The ray through x leaves the polytope at y = βx, where β = 1/‖a‖₁",
    "Facet, cone": "The face that the ray leaves through, and the cone that its corners span",
    "z": "The direction x/‖x‖. On the sphere of directions a cone is a triangle",
    "Residual hole": "A piece of the sphere that no triangle covers",
    "Free region": "Where a point can go without changing any point’s neighbours",
    **{f"Assumption {number}": text for number, text in ASSUMPTIONS.items()},
    "e, λ": "The residual that the noise and outlier forms allow, and its price",
    "m, δ": "The counterexample’s steps along half a ring, and the rings’ thickness",
}


def _show_table(parent: QWidget, title: str, meanings: dict[str, str]) -> None:
    rows = "".join(
        f"<tr><td><nobr><b>{term}</b></nobr></td><td>{text}</td></tr>" for term, text in meanings.items()
    )
    QMessageBox.about(parent, title, f'<table cellpadding="3">{rows}</table>')


def show_controls(parent: QWidget) -> None:
    _show_table(parent, "Controls", _CONTROLS)


def show_terms(parent: QWidget) -> None:
    _show_table(parent, "Terms and symbols", _TERMS)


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
