"""What is drawn, and how."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated

from msgspec import Meta

LONGEST_LABEL = 200
LARGEST_OFFSET = 2000.0

Size = Annotated[float, Meta(ge=0.05, le=100)]
Offset = Annotated[float, Meta(ge=-LARGEST_OFFSET, le=LARGEST_OFFSET)]


class Layer(StrEnum):
    EDGES = "edges"
    NEGATIVES = "negatives"
    LABELS = "labels"
    AXES = "axes"
    GRID = "grid"
    ALL_CONES = "all-cones"

    POLYTOPE = "polytope"
    RAY = "ray"
    EXIT_POINT = "exit-point"
    FACET = "facet"
    PLANE = "plane"
    CONE = "cone"
    FREE_REGION = "free-region"

    TRIANGLES = "triangles"
    HOLES = "holes"
    SPHERE_EDGES = "sphere-edges"
    FAR_SIDE = "far-side"
    FLAT_MAP = "flat-map"

    SKELETON = "skeleton"
    SOLIDS = "solids"
    GEODESIC = "geodesic"
    STEREOGRAPHIC = "stereographic"


DEFAULT_LAYERS = frozenset(
    {Layer.EDGES, Layer.NEGATIVES, Layer.LABELS, Layer.AXES, Layer.TRIANGLES, Layer.HOLES, Layer.SKELETON}
    | {Layer.RAY, Layer.EXIT_POINT, Layer.FACET, Layer.CONE}
)
# The paper's geometry describes the exact LP, and no other form.
EXACT_LAYERS = frozenset(
    {Layer.ALL_CONES, Layer.POLYTOPE, Layer.RAY, Layer.EXIT_POINT, Layer.FACET, Layer.PLANE, Layer.CONE}
    | {Layer.FREE_REGION, Layer.TRIANGLES, Layer.HOLES, Layer.SKELETON, Layer.SOLIDS}
)
# Under the affine constraint the origin is no special place, so x has no negative and no direction.
LINEAR_LAYERS = frozenset({Layer.NEGATIVES, Layer.GEODESIC, Layer.STEREOGRAPHIC})


class Colouring(StrEnum):
    COMPONENTS = "components"
    BEFORE_MERGING = "before-merging"
    CLUSTERS = "clusters"
    CLASSES = "classes"


@dataclass(frozen=True)
class Grouping:
    """What the colours stand for, and how many clusters are asked for; None estimates that."""

    colouring: Colouring = Colouring.COMPONENTS
    count: Annotated[int, Meta(ge=1)] | None = None


@dataclass(frozen=True)
class Look:
    """Where one point, or one component, departs from the scene's style."""

    colour: Annotated[str, Meta(pattern=r"^#[0-9a-fA-F]{6}\Z")] | None = None
    layers: dict[Layer, bool] = field(default_factory=dict)  # always drawn for it, or never
    label: Annotated[str, Meta(max_length=LONGEST_LABEL)] | None = None
    # From a position to the middle of its label, right and up. Keys are such as "space x" and "sphere -z".
    label_offsets: dict[str, tuple[Offset, Offset]] = field(default_factory=dict)
    # On a tie: one optimum to draw as the point's cone, as indices into X±. It is checked each time.
    choice: tuple[int, ...] = ()


@dataclass(frozen=True)
class Style:
    """Sizes are in printer's points. A component's look is kept under any one of its points."""

    layers: frozenset[Layer] = DEFAULT_LAYERS
    point_size: Size = 4.5
    line_width: Size = 0.7
    font_size: Size = 9.0
    points: dict[int, Look] = field(default_factory=dict)
    components: dict[int, Look] = field(default_factory=dict)
