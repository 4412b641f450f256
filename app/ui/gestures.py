"""What the pointer and the arrow keys do in a view."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QNativeGestureEvent, QWheelEvent
from PySide6.QtWidgets import QRubberBand

from ...geometry.arrays import Floats
from ...geometry.projections import PLANES, wrapped
from ...solver.regions import Holes
from ..picture.dragging import FIXED_VIEWS, Grip, placed_at
from ..picture.graph_view import row_at
from ..picture.labels import PlacedLabel
from ..picture.lens import Lens, node_at, nodes_within
from ..picture.primitives import Picture, Surface
from ..scene import edits
from ..scene.style import LARGEST_OFFSET, Layer
from ..scene.viewpoint import View
from .canvas import Canvas
from .session import Session

PICK_PIXELS = 8

_CLICK_PIXELS = 3  # a press that moves no farther is a click
_DEGREES_PER_PIXEL = 0.4
_NUDGE_PIXELS = 2
_THROUGH_DROPPED_AXIS = (PLANES.index((0, 3)), PLANES.index((1, 3)))
ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
_EXTEND = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier


def _nothing(*_: object) -> None:
    pass


@dataclass
class _Press:
    """What one press of a button will do, as a click or as a drag."""

    click: Callable[[], None] = _nothing
    drag: Callable[[QPointF, QPointF], None] = _nothing  # from the last position to this one
    drop: Callable[[QPointF], None] = _nothing


class Gestures(QObject):
    hover_changed = Signal()
    label_opened = Signal()

    def __init__(self, canvas: Canvas, session: Session, view: View) -> None:
        super().__init__(canvas)
        self.canvas, self.session, self.view = canvas, session, view
        self.hovered: int | None = None
        self._press: _Press | None = None
        self._button = Qt.MouseButton.NoButton
        self._last = QPointF()
        self._dragging = False
        self._band = QRubberBand(QRubberBand.Shape.Rectangle, canvas)
        canvas.setMouseTracking(True)
        canvas.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        canvas.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.Leave:
            self._hover(None)
        if not isinstance(event, QMouseEvent | QWheelEvent | QKeyEvent | QNativeGestureEvent):
            return False
        picture = self._picture()
        if isinstance(event, QMouseEvent) and kind == QEvent.Type.MouseButtonRelease:
            self._released(event)
        elif isinstance(event, QMouseEvent) and kind == QEvent.Type.MouseMove and self._press:
            self._dragged(self._press, event.position())
        elif picture is None:
            return False
        elif isinstance(event, QMouseEvent) and kind == QEvent.Type.MouseMove:
            self._hover(self._node_at(picture, event.position()))
        elif isinstance(event, QMouseEvent):
            self._pressed(picture, event)
        elif isinstance(event, QWheelEvent):
            self.zoom(1.0015 ** event.angleDelta().y(), event.position())
        elif isinstance(event, QNativeGestureEvent):
            if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                self.zoom(1 + event.value(), event.position())
        else:
            return kind == QEvent.Type.KeyPress and self._key(picture, event)
        return True

    def zoom(self, factor: float, position: QPointF | None = None) -> None:
        if picture := self._picture():
            spot = self.canvas.spot(QRectF(self.canvas.rect()).center() if position is None else position)
            self.session.set_camera(self.view, self.canvas.lens(picture).zoomed(factor, spot, picture))

    def _picture(self) -> Picture | None:
        """The picture on show, unless its nodes no longer say where the scene's points are."""
        shown, scene = self.session.frame.scene, self.session.scene
        outdated = (
            shown.points.shape != scene.points.shape
            or (self.view is View.PROJECTION and shown.form.affine != scene.form.affine)
            or (self.view is View.GRAPH and scene.layout is None)
        )
        return None if outdated else self.session.frame.pictures.get(self.view)

    def _node_at(self, picture: Picture, position: QPointF) -> int | None:
        lens, spot = self.canvas.lens(picture), self.canvas.spot(position)
        if self.view is View.MATRIX:
            return row_at(picture, lens.on_plane(spot, np.zeros(3)))
        return node_at(picture, lens, spot, PICK_PIXELS / self.canvas.pixels_per_point)

    def _hover(self, node: int | None) -> None:
        if node != self.hovered:
            self.hovered = node
            self.canvas.setCursor(
                Qt.CursorShape.ArrowCursor if node is None else Qt.CursorShape.PointingHandCursor
            )
            self.hover_changed.emit()

    def _pressed(self, picture: Picture, event: QMouseEvent) -> None:
        if self._press and event.buttons() & self._button and event.button() != self._button:
            return
        self.session.finish_preview()
        position = event.position()
        self._button, self._last, self._dragging = event.button(), position, False
        self._hover(None)
        node = self._node_at(picture, position)
        if event.button() != Qt.MouseButton.LeftButton:
            self._press = _Press(drag=lambda last, now: self._move_camera(now - last, turn=False))
        elif (
            node is None
            and self.view is View.PROJECTION
            and event.modifiers() == Qt.KeyboardModifier.ControlModifier
        ):
            planes = self.session.handling.turning_planes or _THROUGH_DROPPED_AXIS
            self._press = _Press(drag=lambda last, now: self._turn(planes, now - last))
        elif event.modifiers() & _EXTEND:
            self._press = self._extending(node, position)
        elif node is not None and self.view not in FIXED_VIEWS:
            self._press = self._holding(picture, node, position)
        elif (label := self._label_at(position)) is not None:
            self._press = self._holding_label(
                picture, label, position, event.type() == QEvent.Type.MouseButtonDblClick
            )
        else:
            self._press = _Press(
                click=lambda: self._clicked_background(position) if node is None else self._select(node),
                drag=lambda last, now: self._move_camera(now - last, turn=True),
            )

    def _dragged(self, press: _Press, position: QPointF) -> None:
        self._dragging = self._dragging or (position - self._last).manhattanLength() > _CLICK_PIXELS
        if self._dragging:
            last, self._last = self._last, position
            press.drag(last, position)

    def _released(self, event: QMouseEvent) -> None:
        if self._press and event.button() == self._button:
            press, self._press = self._press, None
            if self._dragging:
                press.drop(event.position())
            else:
                press.click()

    def _select(self, node: int) -> None:
        if self.session.scene.selection != (node,) and node < 2 * len(self.session.scene.points):
            self.session.look(edits.selected(self.session.scene, (node,)))

    def _holding(self, picture: Picture, node: int, position: QPointF) -> _Press:
        session = self.session
        if node not in [index % len(picture.nodes) for index in session.scene.selection]:
            self._select(node)
        grip = Grip(session.scene, self.view, picture, node, session.handling)
        generation = session.generation
        # The point keeps its place under the pointer, rather than jumping to it.
        offset = self.canvas.lens(picture).project(picture.nodes[node])[:2] - self.canvas.spot(position)

        def drag(_: QPointF, now: QPointF) -> None:
            if session.generation == generation:
                pulled = grip.pulled_to(self.canvas.lens(picture), self.canvas.spot(now) + offset)
                session.preview(replace(pulled, cameras=session.scene.cameras), "Move")

        def click() -> None:
            if session.generation == generation:
                self._select(node)

        return _Press(click, drag, lambda _: session.finish_preview())

    def _label_at(self, position: QPointF) -> PlacedLabel | None:
        spot = self.canvas.spot(position)
        movable = (placed for placed in reversed(self.canvas.labels) if placed.label.owner)
        return next(
            (placed for placed in movable if ((placed.box[:2] <= spot) & (spot <= placed.box[2:])).all()),
            None,
        )

    def _holding_label(self, picture: Picture, placed: PlacedLabel, position: QPointF, twice: bool) -> _Press:
        assert placed.label.owner is not None
        session, generation, (row, key) = self.session, self.session.generation, placed.label.owner
        anchor = self.canvas.lens(picture).project(placed.label.position)[:2]
        start = (placed.box[:2] + placed.box[2:]) / 2 - anchor - self.canvas.spot(position)

        def drag(_: QPointF, now: QPointF) -> None:
            right, down = (
                np.clip(start + self.canvas.spot(now), -LARGEST_OFFSET, LARGEST_OFFSET).round(2).tolist()
            )
            if session.generation == generation and row < len(session.scene.points):
                session.preview(
                    edits.with_label_offset(session.scene, row, key, (right, -down)), "Move label"
                )

        def click() -> None:
            self._select(row + len(session.scene.points) * ("-" in key))
            if twice:
                self.label_opened.emit()

        return _Press(click, drag, lambda _: session.finish_preview())

    def _turn(self, planes: tuple[int, int], pixels: QPointF) -> None:
        scene = self.session.scene
        angles = np.array(scene.turn.angles)
        angles[list(planes)] += _DEGREES_PER_PIXEL * np.array([pixels.x(), -pixels.y()])
        self.session.animate(replace(scene, turn=replace(scene.turn, angles=wrapped(angles))))

    def _extending(self, node: int | None, start: QPointF) -> _Press:
        session, generation = self.session, self.session.generation

        def click() -> None:
            if node is not None and session.generation == generation:
                session.look(edits.toggled(session.scene, node))

        def drag(_: QPointF, now: QPointF) -> None:
            self._band.setGeometry(QRectF(start, now).normalized().toRect())
            self._band.show()

        def drop(end: QPointF) -> None:
            self._band.hide()
            if picture := self._picture():
                found = nodes_within(
                    picture, self.canvas.lens(picture), self.canvas.spot(start), self.canvas.spot(end)
                )
                session.look(
                    edits.selected(
                        session.scene, tuple(dict.fromkeys([*session.scene.selection, *found.tolist()]))
                    )
                )

        return _Press(click, drag, drop)

    def _clicked_background(self, position: QPointF) -> None:
        session, picture = self.session, self._picture()
        if picture is None:
            return
        scene, lens, spot = session.scene, self.canvas.lens(picture), self.canvas.spot(position)
        if (direction := self._unselected_hole_at(lens, spot)) is not None:
            session.look(replace(scene, selection=(), hole=tuple(direction.tolist())))
        elif (point := placed_at(scene, self.view, lens, spot, session.handling)) is not None:
            session.commit(edits.added(scene, point[None]), "Add point")
        else:
            session.look(edits.selected(scene, ()))

    def _unselected_hole_at(self, lens: Lens, spot: Floats) -> Floats | None:
        scene, study = self.session.frame.scene, self.session.frame.study
        if not (lens.spherical and study and scene.shows(Layer.HOLES) and isinstance(study.holes, Holes)):
            return None
        direction, inside = lens.on_sphere(spot)
        chosen = study.holes.containing(np.array(scene.hole)) if scene.hole else None
        return direction if inside and study.holes.containing(direction) not in (None, chosen) else None

    def _move_camera(self, pixels: QPointF, turn: bool) -> None:
        if turn and self.view is View.PROJECTION and self.session.handling.turning_planes:
            self._turn(self.session.handling.turning_planes, pixels)
        elif picture := self._picture():
            lens, shift = self.canvas.lens(picture), np.array([pixels.x(), pixels.y()])
            if turn and picture.surface is not Surface.FLAT:
                # A magnified sphere turns less, so that its surface keeps pace with the pointer.
                pace = (
                    np.degrees(1.5 / lens.scale / self.canvas.pixels_per_point) if lens.spherical else np.inf
                )
                self.session.set_camera(self.view, lens.orbited(shift * min(_DEGREES_PER_PIXEL, pace)))
            else:
                self.session.set_camera(self.view, lens.panned(shift / self.canvas.pixels_per_point))

    def _key(self, picture: Picture, event: QKeyEvent) -> bool:
        session = self.session
        if (direction := ARROWS.get(Qt.Key(event.key()))) is None:
            return False
        stride = 10 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
        steering = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if steering or not session.scene.selection or self.view in FIXED_VIEWS or not len(picture.nodes):
            self._move_camera(QPointF(*direction) * 12, turn=stride == 1)
        else:
            grip = Grip(
                session.scene,
                self.view,
                picture,
                session.scene.selection[-1] % len(picture.nodes),
                session.handling,
            )
            shift = np.array(direction) * stride * _NUDGE_PIXELS / self.canvas.pixels_per_point
            session.commit(grip.nudged(self.canvas.lens(picture), shift), "Nudge")
        return True
