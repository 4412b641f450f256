"""The drawings of a lesson's step, added to the pictures of its scene."""

from ..scene.viewpoint import View
from .primitives import Picture
from .subject import Subject


def with_drawings(pictures: dict[View, Picture], subject: Subject) -> dict[View, Picture]:
    from .proof_in_space import InSpace  # a window with no lesson never loads these
    from .proof_on_sphere import OnCircle, OnSphere

    kinds = {View.SPACE: InSpace, View.SPHERE: OnCircle if subject.scene.dimension == 2 else OnSphere}
    return {
        view: kinds[view](picture, subject).finished() if view in kinds and subject.study else picture
        for view, picture in pictures.items()
    }
