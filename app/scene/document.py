"""The scene: everything that a file holds and that undo restores."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Self

import numpy as np
from msgspec import Meta

from ...geometry.arrays import Floats, Indices, lengths
from ...geometry.counterexample import check_size
from ...geometry.projections import principal_axes
from ...solver.form import Form
from ...solver.validation import UNLABELLED as UNLABELLED
from .stage import Stage
from .style import (
    DEFAULT_LAYERS,
    EXACT_LAYERS,
    LINEAR_LAYERS,
    LONGEST_LABEL,
    Colouring,
    Grouping,
    Layer,
    Style,
)
from .viewpoint import Camera, Turn, Vector, View, turn_onto, views_for

# Drawing multiplies coordinates, so it needs room that the solver does not.
LARGEST_COORDINATE = 1e200
MOST_PANELS = 26
LONGEST_NAME = LONGEST_LABEL

Share = Annotated[float, Meta(ge=0, le=1)]
Moment = Annotated[int, Meta(ge=0)]
Name = Annotated[str, Meta(max_length=LONGEST_NAME)]


@dataclass(frozen=True)
class Construction:
    """The counterexample that the points were built as. They may have been moved since."""

    m: int
    delta: Annotated[float, Meta(ge=0, le=1000)]
    d: int = 4


@dataclass(frozen=True, eq=False, kw_only=True)
class Panel:
    """One picture of a figure. It follows the scene's points, unless it keeps `points` of its own."""

    view: View
    caption: Annotated[str, Meta(max_length=LONGEST_LABEL)] = ""
    camera: Camera = field(default_factory=Camera)
    layers: frozenset[Layer] = DEFAULT_LAYERS
    selection: tuple[int, ...] = ()
    hole: Vector | None = None
    cones_to_sphere: Share = 1.0
    turn: Turn = field(default_factory=Turn)
    moment: Moment = 0
    form: Form = field(default_factory=Form)
    grouping: Grouping = field(default_factory=Grouping)
    construction: Construction | None = None
    points: Floats | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene:
    title: str = ""
    description: str = ""
    dimension: Annotated[int, Meta(ge=1, le=1_000_000)]
    construction: Construction | None = None
    form: Form = field(default_factory=Form)
    grouping: Grouping = field(default_factory=Grouping)
    style: Style = field(default_factory=Style)
    views: tuple[View, ...] = ()
    cameras: dict[View, Camera] = field(default_factory=dict)
    turn: Turn = field(default_factory=Turn)
    selection: tuple[int, ...] = ()  # indices into X±
    hole: Vector | None = None  # a direction inside the selected residual hole
    cones_to_sphere: Share = 1.0  # in the sphere view: 0 shows the cones, and 1 their triangles
    moment: Moment = 0  # the frame that the motion view shows
    panels: Annotated[tuple[Panel, ...], Meta(max_length=MOST_PANELS)] = ()
    points: Floats
    layout: Floats | None = None  # where the graph view puts each point
    truth: Indices | None = None  # each point's true label, or UNLABELLED
    classes: tuple[Name, ...] = ()  # what each true label is called, if not by its number
    names: tuple[Name, ...] = ()  # the points' own names from a file: none, or one each, which may be empty
    trajectories: bool = False  # whether each row is x₁, y₁, x₂, y₂, … over frames
    stage: Stage | None = None  # while the scene is a step of a lesson

    def __post_init__(self) -> None:
        if not self.points.size:
            object.__setattr__(self, "points", np.empty((0, self.dimension)))
        self._check()
        self._check_data()
        possible = self.possible_views
        shown = tuple(view for view in possible if view in self.views)
        object.__setattr__(self, "views", shown or possible[:1])
        self.points.flags.writeable = False

    def _check(self) -> None:
        count = len(self.points)
        if self.points.shape != (count, self.dimension):
            raise ValueError(f"the points must each have {self.dimension} coordinates")
        if not np.abs(self.points).max(initial=0.0) <= LARGEST_COORDINATE:
            raise ValueError(f"coordinates must be numbers no larger than {LARGEST_COORDINATE:g}")
        choices = [index for look in self.style.points.values() for index in look.choice]
        for what, indices, limit in (
            ("selection", self.selection, 2 * count),
            ("style", [*self.style.points, *self.style.components], count),
            ("choice of optimum", choices, 2 * count),
        ):
            if indices and not 0 <= min(indices) <= max(indices) < limit:
                raise ValueError(f"the {what} names a point that does not exist")
        if len(set(self.selection)) < len(self.selection):
            raise ValueError("the selection names a point twice")
        if self.layout is not None and not (
            self.layout.shape == (count, 2) and np.abs(self.layout).max() < 1e6
        ):
            raise ValueError("the layout must have two numbers, each below a million, for each point")
        if not self.turn.fits(self.dimension):
            raise ValueError(f"the axes of the turn must have {self.dimension} coordinates")
        built = self.construction
        if built and (check_size(built.m, built.d), built.d) != self.points.shape:
            raise ValueError("the construction does not have as many points as the scene")

    def _check_data(self) -> None:
        count, truth = len(self.points), self.truth
        if truth is not None:
            if truth.shape != (count,) or truth.dtype.kind != "i" or truth.min(initial=0) < UNLABELLED:
                raise ValueError(f"the true labels must be one whole number a point, from {UNLABELLED} up")
            if self.classes and truth.max(initial=0) >= len(self.classes):
                raise ValueError("a true label has no name among the classes")
        if self.names and len(self.names) != count:
            raise ValueError("there must be one name for each point")
        if self.trajectories and self.dimension % 2:
            raise ValueError("trajectories must have two coordinates for each frame")

    @classmethod
    def of(cls, points: Floats, title: str = "") -> Self:
        """A scene with the usual style around an (n, d) array, which may have no rows."""
        count, dimension = points.shape
        layers = DEFAULT_LAYERS | ({Layer.GRID} if dimension == 2 else set())
        if count <= 200:
            layers |= {Layer.POLYTOPE}
        return cls(
            title=title,
            dimension=dimension,
            points=np.array(points, dtype=np.float64),
            style=Style(layers=layers),
            views=views_for(dimension)[:2],
            turn=turn_onto(principal_axes(points)) if dimension > 4 and count else Turn(),
        )

    def class_of(self, row: int) -> str:
        """The point's true label as its file wrote it; empty if it has none."""
        if self.truth is None or self.truth[row] == UNLABELLED:
            return ""
        return self.classes[self.truth[row]] if self.classes else str(self.truth[row])

    def classes_by_rank(self) -> Indices:
        """The true labels, numbered from 0 in their order; UNLABELLED stays as it is."""
        assert self.truth is not None
        return np.unique(np.append(self.truth, UNLABELLED), return_inverse=True)[1][:-1] - 1

    @property
    def possible_views(self) -> tuple[View, ...]:
        return views_for(self.dimension, self.trajectories)

    @property
    def wants_clusters(self) -> bool:
        by_cluster = self.grouping.colouring in (Colouring.BEFORE_MERGING, Colouring.CLUSTERS)
        return by_cluster or View.CLUSTERS in self.views

    def allows(self, layer: Layer) -> bool:
        """Whether the layer means anything in the scene's form."""
        if layer in EXACT_LAYERS:
            return self.form.is_plain
        return not (self.form.affine and layer in LINEAR_LAYERS)

    def shows(self, layer: Layer) -> bool:
        return layer in self.style.layers and self.allows(layer)

    def camera(self, view: View) -> Camera:
        return self.cameras.get(view, Camera())

    def with_camera(self, view: View, camera: Camera) -> Self:
        """The space and sphere views always look the same way, so that one can be read against the other."""
        cameras = {**self.cameras, view: camera}
        linked = (View.SPACE, View.SPHERE)
        for other in linked if view in linked else ():
            looking = cameras.get(other, Camera())
            cameras[other] = replace(looking, azimuth=camera.azimuth, elevation=camera.elevation)
        return replace(self, cameras=cameras)

    def with_layer(self, layer: Layer, shown: bool) -> Self:
        layers = self.style.layers | {layer} if shown else self.style.layers - {layer}
        return replace(self, style=replace(self.style, layers=layers))

    def selected_rows(self) -> Indices:
        """The rows of `points` that are selected, as themselves or as their negatives."""
        return np.unique(np.array(self.selection, dtype=np.intp) % max(1, len(self.points)))

    def signed_point(self, index: int) -> Floats:
        """The point of X± with this index."""
        negative, row = divmod(index, len(self.points))
        point: Floats = self.points[row]
        return -point if negative else point

    def typical_length(self) -> float:
        sizes = lengths(self.points)
        return float(np.median(sizes[sizes > 0])) if sizes.any() else 1.0

    def as_panel(self, view: View, caption: str = "", own_points: bool = False) -> Panel:
        """The view as it is now, to be one panel of a figure."""
        return Panel(
            view=view,
            caption=caption,
            camera=self.camera(view),
            layers=self.style.layers,
            selection=self.selection,
            hole=self.hole,
            cones_to_sphere=self.cones_to_sphere,
            turn=self.turn,
            moment=self.moment,
            form=self.form,
            grouping=self.grouping,
            construction=self.construction if own_points else None,
            points=self.points if own_points else None,
        )

    def figure_panels(self) -> list[tuple[Self, View, str]]:
        """Each panel as a scene of its own, with the view to draw and the caption."""
        return [(self._panel_scene(panel), panel.view, panel.caption) for panel in self.panels]

    def _panel_scene(self, panel: Panel) -> Self:
        points = self.points if panel.points is None else panel.points
        alike = points.shape == self.points.shape
        if points.ndim != 2 or panel.view not in views_for(points.shape[1], self.trajectories and alike):
            raise ValueError(f"a panel's points cannot be shown in the {panel.view} view")
        style = self.style if alike else replace(self.style, points={}, components={})
        return replace(
            self,
            dimension=points.shape[1],
            construction=self.construction if panel.points is None else panel.construction,
            style=replace(style, layers=panel.layers),
            views=(panel.view,),
            cameras={panel.view: panel.camera},
            turn=panel.turn,
            moment=panel.moment,
            form=panel.form,
            grouping=panel.grouping,
            selection=panel.selection,
            hole=panel.hole,
            cones_to_sphere=panel.cones_to_sphere,
            panels=(),
            points=points,
            layout=self.layout if alike else None,
            truth=self.truth if alike else None,
            names=self.names if alike else (),
            trajectories=self.trajectories and alike,
        )
