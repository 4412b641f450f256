"""Independent subspaces. No optimum leaves its own, so each is solved alone, in its few dimensions."""

from dataclasses import replace

import numpy as np

from ..geometry.arrays import Floats, Indices, lengths
from ..geometry.progress import Tick
from .bases import spread_basis
from .components import component_labels
from .frame import Frame, fit_frame
from .rounding import Rounding

# Below either, solving them together is as quick.
_LEAST_RANK = 4
_LEAST_MEMBERS = 400


def with_parts(points: Floats, frame: Frame, tick: Tick) -> Frame:
    """The frame with a part for each independent subspace, if its members lie in several."""
    rank, count = len(frame.signed), len(frame.members)
    if rank < _LEAST_RANK or count < _LEAST_MEMBERS or _plainly_one(frame):
        return frame
    labels = _likely_labels(frame, tick)
    if not labels.any():
        return frame
    parts = []
    for label in range(labels.max() + 1):
        (own,) = (labels == label).nonzero()
        members, sizes, errors = frame.members[own], frame.true_sizes[own], frame.errors[own]
        scaled = points[members].T / frame.scale
        parts.append(fit_frame(members, scaled, sizes, errors, frame.scale, Rounding(frame.level), tick))
    # The labels were a guess. Ranks that add up, each judged as the whole one was, are the proof.
    ranks = [len(part.span) for part in parts]
    if sum(ranks) != rank or sum(len(part.members) for part in parts) != count:
        return frame
    # A part's planes must be parallel to all the other parts, to be certificates among all the points.
    functionals = frame.transform @ np.linalg.inv(np.vstack([part.span for part in parts]) @ frame.transform)
    shares = np.split(functionals, np.cumsum(ranks)[:-1], axis=1)
    tilted = (
        replace(part, transform=share @ (part.span @ part.transform))
        for part, share in zip(parts, shares, strict=True)
    )
    return replace(frame, parts=tuple(tilted))


def _wobble(frame: Frame, columns: Indices) -> Floats:
    """How far rounding may have turned each member in the frame."""
    wobble: Floats = frame.errors[columns] * frame.stretch.max() / frame.sizes[columns]
    return wobble


def _plainly_one(frame: Frame) -> bool:
    """Whether r + 1 members span the space and each depends on all the rest, as in general position."""
    rank = len(frame.signed)
    some = np.arange(rank + 1) * (len(frame.members) // (rank + 1))
    _, values, turn = np.linalg.svd(frame.directions(some))
    return bool(np.abs(turn[-1]).min() * values[-1] > _wobble(frame, some).sum())


def _likely_labels(frame: Frame, tick: Tick) -> Indices:
    """Groups of members, linked by the vectors of one basis that they need beyond their errors."""
    everyone = np.arange(len(frame.members))
    directions, wobble = frame.directions(everyone), _wobble(frame, everyone)
    basis = spread_basis(directions / wobble, 1 / wobble)
    tick()
    inverse = np.asarray(np.linalg.inv(directions[:, basis]), np.float64)
    weights = np.abs(inverse @ directions)
    needs = weights / np.outer(lengths(inverse), wobble + wobble[basis] @ weights)
    chief: Indices = needs.argmax(axis=0)
    slots, owners = (needs > 1).nonzero()
    return component_labels(len(basis), slots, chief.take(owners)).take(chief)
