"""How a graph and its clusters compare with the true classes."""

import numpy as np
from numpy.typing import ArrayLike

from ...geometry.arrays import Floats, Indices
from ...geometry.progress import Tick
from ..validation import UNLABELLED
from .spectral import Graph, connectivity, members_of


def as_classes(truth: ArrayLike, count: int) -> Indices:
    """True labels of any kind, numbered from 0 in sorted order. −1 stays: it marks a point with none."""
    labels = np.asarray(truth)
    if labels.size != count or max(labels.shape, default=1) != count:
        raise ValueError(f"{count} points need {count} true labels, but their shape is {labels.shape}.")
    if labels.dtype.kind == "f" and np.isnan(labels).any():
        raise ValueError("The true labels contain NaN.")
    labels, classes = labels.ravel(), np.full(count, UNLABELLED)
    known = labels != UNLABELLED if labels.dtype.kind in "if" else np.ones(count, dtype=np.bool_)
    classes[known] = np.unique(labels[known], return_inverse=True)[1]
    return classes


def error_percent(labels: Indices, classes: Indices) -> float:
    """The share of points in the wrong cluster, under the best one-to-one matching of clusters to classes."""
    shape = labels.max() + 1, classes.max() + 1
    table = np.bincount(labels * shape[1] + classes, minlength=shape[0] * shape[1]).reshape(shape)
    rows, columns = np.arange(shape[0]), table.argmax(axis=1)
    # Distinct majorities are the best matching already, and scipy.optimize is slow to load.
    if len(np.unique(columns)) < len(columns):
        from scipy.optimize import linear_sum_assignment

        rows, columns = linear_sum_assignment(table, maximize=True)
    return float(100 * (len(labels) - table[rows, columns].sum()) / len(labels))


def class_connectivity(graph: Graph, classes: Indices, tick: Tick) -> Floats:
    """λ₂ of each class's own graph: 0 where it is split, and NaN for a class of one point."""
    return np.array(
        [
            connectivity(graph[each][:, each], tick) if len(each) > 1 else np.nan
            for each in members_of(classes)
        ]
    )


def foreign_mass(coefficients: Graph, classes: Indices) -> float:
    """The share of each point's L1 mass that lies on other classes, averaged over those that have any."""
    entries = abs(coefficients).tocoo()
    totals = np.bincount(entries.row, entries.data)
    foreign = np.bincount(entries.row, entries.data * (classes[entries.row] != classes[entries.col]))
    return float(np.mean(foreign[totals > 0] / totals[totals > 0])) if entries.nnz else 0.0
