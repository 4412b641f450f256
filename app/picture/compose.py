"""From a scene to a frame: its solution and its pictures, all of the same points."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from ...geometry.layout import graph_layout
from ..scene.document import Scene
from ..scene.lessons.lesson import in_focus
from ..scene.study import Study
from ..scene.viewpoint import View
from .circle_view import circle_picture
from .graph_view import graph_picture, matrix_picture
from .primitives import Picture
from .projection_view import projection_picture
from .proof_drawings import with_drawings
from .space_view import space_picture
from .sphere_view import sphere_picture
from .subject import Subject
from .theme import Theme


@dataclass(frozen=True, eq=False)
class Frame:
    scene: Scene
    study: Study | None  # None while there are no points, or they are not solved
    pictures: dict[View, Picture]


def compose(scene: Scene, study: Study | None, theme: Theme, views: Iterable[View] | None = None) -> Frame:
    """The pictures of `views`, or of the scene's own. A graph view gives the scene its first layout."""
    views = scene.views if views is None else tuple(views)
    if View.GRAPH in views and scene.layout is None and study is not None:
        sources, targets = study.solution.edges
        scene = replace(
            scene, layout=graph_layout(sources, targets % len(scene.points), study.solution.labels)
        )
    composers = {
        View.SPACE: space_picture,
        View.SPHERE: circle_picture if scene.dimension == 2 else sphere_picture,
        View.PROJECTION: projection_picture,
        View.GRAPH: graph_picture,
        View.MATRIX: matrix_picture,
    }
    subject = Subject(in_focus(scene), study, theme)
    pictures = {view: composers[view](subject) for view in views}
    return Frame(scene, study, with_drawings(pictures, subject) if scene.stage else pictures)
