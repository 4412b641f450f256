"""The peer for clustering: SSC by ADMM, as Elhamifar and Vidal (2013) set it up for motion segmentation.

python benchmarks/ssc_admm.py SEQUENCE_truth.mat prints the labels.
"""

import sys

import numpy as np
from scipy.cluster.vq import kmeans, vq
from scipy.io import loadmat
from scipy.linalg import eigh

ALPHA = 800
KEPT_MASS = 0.7
MOST_ITERATIONS = 200
THRESHOLD = 2e-4


def read_sequence(path):
    """Trajectories as rows, and their true labels from 0."""
    variables = loadmat(path, variable_names=["x", "s"])
    tracks = variables["x"][:2].transpose(1, 2, 0)
    return tracks.reshape(len(tracks), -1), np.unique(variables["s"].ravel(), return_inverse=True)[1]


def affine_lasso(points):
    """Column i holds the coefficients of point i."""
    n, gram = len(points), points @ points.T
    fit = gram / np.abs(gram - np.diag(gram.diagonal())).max(axis=0).min()
    inverse = np.linalg.inv(fit + np.eye(n) + 1)
    sparse, gaps, sums = np.zeros((n, n)), np.zeros((n, n)), np.zeros(n)  # the multipliers are scaled
    for _ in range(MOST_ITERATIONS):
        dense = inverse @ (fit + sparse - gaps + (1 - sums))
        np.fill_diagonal(dense, 0)
        shifted = dense + gaps
        gaps = np.clip(shifted, -1 / ALPHA, 1 / ALPHA)
        sparse = shifted - gaps
        excess = dense.sum(axis=0) - 1
        sums += excess
        if np.abs(excess).max() < THRESHOLD and np.abs(dense - sparse).max() < THRESHOLD:
            break
    return sparse


def ssc_admm(points, count):
    sizes = np.abs(affine_lasso(points))
    ordered = -np.sort(-sizes, axis=0)
    last = (ordered.cumsum(axis=0) > KEPT_MASS * ordered.sum(axis=0)).argmax(axis=0)
    sizes = sizes * (sizes >= ordered[last, np.arange(len(points))]) / np.maximum(ordered[0], 1e-16)
    graph = sizes + sizes.T
    scales = 1 / np.sqrt(graph.sum(axis=0) + 1e-16)
    modes = eigh(graph * scales * scales[:, None], subset_by_index=(len(points) - count, len(points) - 1))[1]
    modes /= np.linalg.norm(modes, axis=1, keepdims=True) + 1e-16
    return vq(modes, kmeans(modes, int(count), iter=20, seed=0)[0])[0].astype(np.intp)


if __name__ == "__main__":
    trajectories, truth = read_sequence(sys.argv[1])
    print(ssc_admm(trajectories, truth.max() + 1).tolist())
