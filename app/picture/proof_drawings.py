"""The drawings of a lesson's step, added to the pictures of its scene."""

from ..scene.viewpoint import View
from .primitives import Picture
from .subject import Subject


def with_drawings(pictures: dict[View, Picture], subject: Subject) -> dict[View, Picture]:
    return pictures
