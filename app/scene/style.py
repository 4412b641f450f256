"""What is drawn, and how."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

from msgspec import Meta

Size = Annotated[float, Meta(ge=0.05, le=100)]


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


# These are drawn for the selected point.
POINT_LAYERS = (
    Layer.POLYTOPE,
    Layer.RAY,
    Layer.EXIT_POINT,
    Layer.FACET,
    Layer.PLANE,
    Layer.CONE,
    Layer.FREE_REGION,
)

DEFAULT_LAYERS = frozenset(
    {Layer.EDGES, Layer.NEGATIVES, Layer.LABELS, Layer.AXES, Layer.TRIANGLES, Layer.HOLES}
    | {Layer.RAY, Layer.EXIT_POINT, Layer.FACET, Layer.CONE}
)


@dataclass(frozen=True)
class Style:
    """Sizes are in printer's points."""

    layers: frozenset[Layer] = DEFAULT_LAYERS
    point_size: Size = 4.5
    line_width: Size = 0.7
    font_size: Size = 9.0
