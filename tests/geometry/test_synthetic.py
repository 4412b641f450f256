import numpy as np
import pytest
from conescope.geometry.synthetic import lines_and_planes, rigid_bodies, subspaces
from numpy.linalg import matrix_rank


def ranks(points, labels, centred=False):
    groups = [points[labels == each] for each in range(labels.max() + 1)]
    return [matrix_rank(group - centred * group.mean(axis=0), tol=1e-8) for group in groups]


def test_classes_have_the_ranks_asked_for():
    assert ranks(*lines_and_planes(2, 3)) == [2, 2, 2, 1, 1]
    points, labels = subspaces((1, 5, 3))
    assert (ranks(points, labels), matrix_rank(points)) == ([1, 5, 3], 9)


@pytest.mark.parametrize("each", [8, 21, 44])
def test_rigid_bodies_are_independent_affine_subspaces_in_the_picture(each):
    points, labels = rigid_bodies(3, each, 30)
    assert points.shape == (3 * each, 60)
    assert (ranks(points, labels, centred=True), matrix_rank(points)) == ([3, 3, 3], 12)
    assert len(np.unique(points, axis=0)) == len(points)
    assert np.abs(points.reshape(-1, 2) - [320, 240]).max() < 330


def test_noise_and_outliers_have_the_sizes_asked_for():
    clean = subspaces(each=300)[0]
    assert np.linalg.norm(subspaces(each=300, noise=0.1)[0] - clean, axis=1).mean() == pytest.approx(
        0.1, 0.05
    )
    assert (subspaces(each=300, outliers=0.1)[0] != clean).mean() == pytest.approx(0.1, 0.1)


@pytest.mark.parametrize("make", [lines_and_planes, subspaces, rigid_bodies])
def test_the_seed_decides_the_points(make):
    assert (make(seed=1)[0] == make(seed=1)[0]).all()
    assert (make(seed=1)[0] != make(seed=2)[0]).any()


def test_impossible_sizes_are_refused():
    with pytest.raises(ValueError, match="dimension must be at least 4"):
        subspaces(dimension=3)
    with pytest.raises(ValueError, match="frames must be at least 1"):
        rigid_bodies(frames=0)
