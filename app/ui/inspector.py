"""The selection in numbers and plain words."""

import html
import re

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from ...geometry.arrays import lengths
from ...geometry.counting import counted
from ...solver.regions import Hole, Holes, compare_pair
from ...solver.solution import Solution
from ..picture.compose import Frame
from ..picture.guides import number_text
from ..picture.theme import Theme, hex_code
from ..scene import edits
from ..scene.document import Scene
from ..scene.study import Study
from ..scene.style import Layer
from ..scene.viewpoint import View
from .session import Session
from .widgets import TextPanel

_MOST_TERMS = 12
_MOST_CORNERS = 40
_LONGEST_NAME = 24
_DECIMALS = re.compile(r"\d*\.\d+")
_DIGITS_MS = 100


class Inspector(TextPanel):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.session = session
        self.linkActivated.connect(self._follow)
        self._latest = ""
        self._catch_up = QTimer(self, singleShot=True, interval=_DIGITS_MS)
        self._catch_up.timeout.connect(lambda: self.setText(self._latest))
        session.frame_changed.connect(self._refresh)

    def _refresh(self) -> None:
        """Laying text out is a quarter of a drag step, so what only changes decimals waits a moment."""
        self._latest = _description(self.session.frame, self.session.theme)
        if not self.session.previewing or _DECIMALS.sub("", self._latest) != _DECIMALS.sub("", self.text()):
            self.setText(self._latest)
        elif not self._catch_up.isActive():
            self._catch_up.start()

    def _follow(self, index: str) -> None:
        if self.session.frame.scene.points.shape == self.session.scene.points.shape:
            self.session.look(edits.selected(self.session.scene, (int(index),)))


def _description(frame: Frame, theme: Theme) -> str:
    scene, study = frame.scene, frame.study
    if not len(scene.points):
        return "There are no points yet. Click in a view to add one."
    if study is None:
        return "The points are not solved yet."
    if len(scene.selection) == 1:
        return _point(scene, study)
    if len(scene.selection) == 2 and scene.form.is_plain:
        return _pair(scene, study.solution, theme)
    if scene.selection:
        points = counted(len(scene.selected_rows()), "point")
        return f"<b>{points} selected.</b><p>Drag one to move them all.</p>" + (
            "<p>Theorem&nbsp;5 is about the exact LP, and not this form.</p>" * (len(scene.selection) == 2)
        )
    advice = "<p>Select a point to see how the others make it.</p>"
    if not scene.form.is_plain:
        return advice
    advice += "<p>Shift-click a second point to try Theorem&nbsp;5 on the pair.</p>"
    drawn = scene.dimension == 3 and View.SPHERE in frame.pictures and scene.shows(Layer.HOLES)
    if not (drawn and scene.cones_to_sphere == 1 and isinstance(study.holes, Holes)):
        return advice
    chosen = study.holes.containing(np.array(scene.hole)) if scene.hole else None
    if chosen is not None:
        return _hole(study.holes[chosen])
    if not len(study.holes):
        return f"{advice}<p>The triangles cover the sphere, and leave no residual hole.</p>"
    holes, share = counted(len(study.holes), "residual hole"), study.holes.areas.sum() / (4 * np.pi)
    return (
        f"{advice}<p>The triangles leave {holes}, {share:.1%} of the sphere. "
        "Click one for its angles and area.</p>"
    )


def _symbol(index: int, count: int) -> str:
    return f"{'−' * (index >= count)}<b>x</b><sub>{index % count + 1}</sub>"


def _name(scene: Scene, index: int) -> str:
    """What the views call a point of X±: its name in the file, if it has one."""
    count = len(scene.points)
    if not (name := scene.names[index % count] if scene.names else ""):
        return _symbol(index, count)
    short = name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"
    return f"{'−' * (index >= count)}<b>{html.escape(short)}</b>"


def _link(scene: Scene, index: int, shown: int | None = None) -> str:
    text = _name(scene, index if shown is None else shown)
    return f'<a href="{index}" style="text-decoration: none">{text}</a>'


def _listed(texts: list[str], total: int, separator: str = ", ") -> str:
    return separator.join(texts) + f" … ({total - len(texts):,} more)" * (total > len(texts))


def _table(rows: list[tuple[str, ...]]) -> str:
    cells = ("".join(f'<td style="padding-right: 12px">{cell}</td>' for cell in row) for row in rows)
    return f'<table style="margin-top: 8px">{"".join(f"<tr>{row}</tr>" for row in cells)}</table>'


def _memberships(scene: Scene, study: Study) -> list[tuple[str, ...]]:
    """What the selected point is called, and which groups it is in."""
    (row,), solution = scene.selected_rows().tolist(), study.solution
    facts: list[tuple[str, ...]] = [("Component", f"{solution.labels[row] + 1} of {solution.n_components:,}")]
    if scene.wants_clusters and not isinstance(found := study.clustering(scene), ValueError):
        facts.append(("Cluster", f"{found.labels[row] + 1} of {found.n_clusters:,}"))
    if true_class := scene.class_of(row):
        facts.append(("True&nbsp;class", html.escape(true_class)))
    if scene.names and scene.names[row]:
        facts.append(("Name", f"{html.escape(scene.names[row])}, or {_symbol(row, len(scene.points))}"))
    return facts


def _point(scene: Scene, study: Study) -> str:
    solution, (index,) = study.solution, scene.selection
    count, dimension = solution.points.shape
    row, sign = index % count, -1 if index >= count else 1
    name, point = _name(scene, index), sign * solution.points[row]
    coordinates = _listed([number_text(value) for value in point[:6]], dimension)
    facts: list[tuple[str, ...]] = [
        ("Position", f"({coordinates})"),
        ("Length", number_text(float(lengths(point)))),
    ]
    heading, exact = name, solution.form.weight is None
    if degree := int(solution.degrees[row]):
        start = int(solution.degrees[:row].sum())
        span = slice(start, start + min(degree, _MOST_TERMS))
        terms = [
            f"{'−' if value < 0 else '+'}&nbsp;{abs(value):.3g}&nbsp;"
            f"{_link(scene, column + count * (value < 0), column)}"
            for column, value in zip(
                solution.neighbours(row)[:_MOST_TERMS].tolist(),
                (sign * solution.coefficients.data[span]).tolist(),
                strict=True,
            )
        ]
        heading += " = " + _listed(terms, degree, " ").removeprefix("+&nbsp;")
        norm = float(solution.l1_norms[row])
        facts += [("‖<b>a</b>‖<sub>1</sub>", number_text(norm) + ", the least possible" * exact)]
        if solution.form.is_plain:
            leaves = f"{'−' * (sign < 0)}<b>y</b><sub>{row + 1}</sub>&nbsp;=&nbsp;{'−' * (sign < 0)}β"
            facts += [("β", f"{number_text(1 / norm)}; the ray exits at {leaves}&nbsp;{_name(scene, row)}")]
    if not exact and solution.status[row] == "ok":
        order = 1 if solution.form.noise is None else 2
        heading += " +&nbsp;<b>e</b>" if degree else " = <b>e</b>"
        size = np.abs(solution.residuals[row]).sum() if order == 1 else lengths(solution.residuals[row])
        facts += [(f"‖<b>e</b>‖<sub>{order}</sub>", number_text(float(size)))]
        facts += [("Objective", f"{number_text(solution.objective_values[row])}, the least possible")]
    sources, targets = solution.edges
    hits = np.flatnonzero((targets == row) | (targets == row + count))
    users = [_link(scene, int(sources[hit] + count * (targets[hit] != index))) for hit in hits[:_MOST_TERMS]]
    facts += [("Used&nbsp;by", _listed(users, len(hits)) or "no point")]
    facts += _memberships(scene, study)
    return f'<span style="font-size: large">{heading}</span>{_table(facts)}<p>{_status(solution, row)}</p>'


def _status(solution: Solution, row: int) -> str:
    status, degree = solution.status[row], int(solution.degrees[row])
    if status == "origin":
        return "It is at the origin, so it has no neighbours and is nobody’s neighbour."
    if status == "unreachable":
        span = "affine hull" if solution.form.affine else "span"
        return f"It lies outside the {span} of the other points, so no combination of them makes it."
    if not solution.form.is_plain:
        return "" if degree else "At this λ, leaving it all to the residual costs less than any neighbour."
    sentences = []
    if status == "tie":
        sentences.append(
            "<b>A tie:</b> several combinations are equally good, so Assumption&nbsp;2 fails. "
            f"All {degree:,} points that any of them uses count as neighbours."
        )
    if solution.fails_assumption1[row]:
        sentences.append(
            "Its ray leaves through a face smaller than a facet, so <b>Assumption&nbsp;1 fails</b>."
        )
    if not sentences:
        where = "outside" if solution.l1_norms[row] > 1 else "within"
        sentences.append(
            f"This combination is the only best one. The point lies {where} the polytope of the others."
        )
    return " ".join(sentences)


def _pair(scene: Scene, solution: Solution, theme: Theme) -> str:
    pair, count = scene.selection, len(scene.points)
    verdict = compare_pair(solution, *pair)
    first, second = (
        f'<span style="color: {hex_code(colour)}">●</span>&nbsp;{_symbol(index, count)}'
        + f"&nbsp;({_name(scene, index)})" * bool(scene.names and scene.names[index % count])
        for index, colour in zip(pair, (theme.focus, theme.partner), strict=True)
    )
    outcomes = {
        "agree": "They agree.",
        "same-cone": "The same-cone exception.",
        "not-applicable": "The theorem does not apply.",
        "disagree": "They disagree.",
    }
    answers = [
        ("The cones overlap", "<b>yes</b>" if verdict.overlap else "<b>no</b>", "<i>from geometry</i>"),
        (
            "One is the other’s neighbour",
            "<b>yes</b>" if verdict.neighbours else "<b>no</b>",
            "<i>from the LP</i>",
        ),
    ]
    return (
        f'<span style="font-size: large">Theorem 5 for {first} and {second}</span>{_table([*answers])}'
        f"<p><b>{outcomes[verdict.outcome]}</b> {html.escape(verdict.explanation)}</p>"
    )


def _hole(hole: Hole) -> str:
    exterior = float(np.sum(np.pi - hole.angles))
    corners: list[tuple[str, ...]] = [
        (f"({', '.join(f'{value:.3f}' for value in corner)})".replace("-", "−"), f"{angle:.1f}°")
        for corner, angle in zip(hole.corners[:_MOST_CORNERS], np.degrees(hole.angles), strict=False)
    ]
    facts: list[tuple[str, ...]] = [
        ("Area", f"{number_text(hole.area, 5)}, or {hole.area / (4 * np.pi):.2%} of the sphere"),
        (
            "Gauss–Bonnet",
            f"2π − Σ exterior angles<br>= 2π − {exterior:.5f} = {number_text(2 * np.pi - exterior, 5)}",
        ),
    ]
    return (
        f'<span style="font-size: large">Residual hole, {counted(len(hole.corners), "corner")}</span>'
        f"{_table(facts)}{_table([('<i>Corner</i>', '<i>Interior angle</i>'), *corners])}"
        "<p>Click the hole again, or press A, to put a point in it.</p>"
    )
