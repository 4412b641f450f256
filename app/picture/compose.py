"""From a scene to a frame: its solution and its pictures, all of the same points."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..scene.document import Scene
from ..scene.study import Study
from ..scene.viewpoint import View
from .circle_view import circle_picture
from .clusters_view import clusters_picture
from .graph_view import first_layout, graph_picture, matrix_picture
from .motion_view import motion_picture
from .primitives import Picture
from .projection_view import projection_picture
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
        scene = replace(scene, layout=first_layout(study))
    composers = {
        View.SPACE: space_picture,
        View.SPHERE: circle_picture if scene.dimension == 2 else sphere_picture,
        View.PROJECTION: projection_picture,
        View.MOTION: motion_picture,
        View.CLUSTERS: clusters_picture,
        View.GRAPH: graph_picture,
        View.MATRIX: matrix_picture,
    }
    if scene.stage is None:
        subject = Subject(scene, study, theme)
        return Frame(scene, study, {view: composers[view](subject) for view in views})
    # Only lessons need these, and the first frame should not wait for them.
    from ..scene.lessons.lesson import in_focus
    from .proof_drawings import with_drawings

    subject = Subject(in_focus(scene), study, theme)
    return Frame(scene, study, with_drawings({view: composers[view](subject) for view in views}, subject))
