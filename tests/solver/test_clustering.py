from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from conescope import SparseSubspaceClustering, cluster, counterexample, solve
from conescope.geometry.synthetic import lines_and_planes, rigid_bodies, subspaces
from conescope.solver.clustering.choice import choose_form
from conescope.solver.clustering.pipeline import cluster_solution
from conescope.solver.form import Form
from hypothesis import given
from hypothesis import strategies as st
from point_sets import RANDOM, quick, small_integers
from scipy.linalg import block_diag
from scipy.sparse.csgraph import laplacian
from threadpoolctl import threadpool_info, threadpool_limits

pytestmark = pytest.mark.filterwarnings("error")

FILES = Path(__file__).parents[1] / "cases" / "files"
DATA = {
    "a line and a plane": (lambda seed: lines_and_planes(seed=seed), Form()),
    "independent": (lambda seed: subspaces(seed=seed), Form()),
    "intersecting": (lambda seed: subspaces((3, 3, 3, 3), 8, 50, seed=seed + 1), Form()),
    "noisy": (lambda seed: subspaces(noise=0.25, dimension=30, seed=seed), Form(noise=1)),
    "many": (lambda seed: subspaces((2,) * 12, 40, 15, noise=0.05, seed=seed), Form(noise=1)),
    "outliers": (lambda seed: subspaces(dimension=30, outliers=0.04, seed=seed), Form(outliers=1)),
    "motions": (lambda seed: rigid_bodies(noise=0.5, seed=seed), Form(noise=1, affine=True)),
}


def kind_of(form):
    return form.noise is None, form.outliers is None, form.affine


def rings_beside(rank, seed, m=9, delta=0.35, d=4):
    random, rings = np.random.default_rng(seed), counterexample(m, delta, d)
    points = block_diag(rings, random.normal(size=(30, rank)))
    if seed:
        points = points @ random.normal(size=(d + rank, d + rank + seed - 1))
    return points, np.repeat([0, 1], [len(rings), 30])


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", DATA)
def test_the_form_and_the_number_of_clusters_are_found(name, seed):
    make, form = DATA[name]
    points, truth = make(seed)
    found = cluster(points, truth=truth)
    assert kind_of(found.solution.form) == kind_of(form)
    assert found.labels.tolist() == truth.tolist()
    assert found.error_percent == 0
    assert cluster(points, truth.max() + 1).labels.tolist() == truth.tolist()


@pytest.mark.parametrize("count", [None, 2])
@pytest.mark.parametrize(("rank", "seed"), [(1, 0), (2, 1), (3, 0), (4, 0), (4, 2), (6, 0), (5, 9)])
def test_merging_rejoins_the_counterexample_beside_another_subspace(rank, seed, count):
    points, truth = rings_beside(rank, seed)
    found = cluster(points, count, truth=truth)
    assert found.labels_before_merging.max() == 2
    assert found.labels.tolist() == truth.tolist()
    assert found.class_connectivity[0] == 0 < found.class_connectivity[1]
    assert found.foreign_mass == 0
    assert cluster(points, merge=False).n_clusters == 3


@pytest.mark.parametrize(("m", "delta", "d"), [(5, 0.4, 4), (12, 0.1, 4), (16, 0.6, 4), (7, 0.3, 5)])
def test_the_counterexample_alone_is_one_cluster(m, delta, d):
    found = cluster(counterexample(m, delta, d))
    assert (found.solution.n_components, found.n_clusters) == (2, 1)
    assert cluster(rings_beside(3, 1, m, delta, d)[0]).n_clusters == 2


def test_asking_for_fewer_clusters_splits_no_component():
    points, truth = subspaces((2, 2, 3, 3, 1), 20, 15)
    for count in range(1, 6):
        labels = cluster(points, count).labels
        assert len(set(zip(truth, labels, strict=True))) == 5
        assert labels.max() + 1 == count


@quick(150)
@given(RANDOM, st.integers(1, 40), st.integers(1, 10), st.booleans(), st.booleans(), st.integers(0, 5))
def test_there_are_exactly_as_many_clusters_as_asked_for(random, n, d, generic, merge, form):
    points = random.normal(size=(n, d)) if generic else small_integers(random, n, d)
    options = [{}, {}, {"exact": True}, {"noise": 0.3}, {"outliers": 0.3}, {"affine": True}][form]
    count = int(random.integers(1, n + 1) if random.random() < 0.4 else random.integers(1, min(n, 4) + 1))
    found = cluster(points, count, merge=merge, **options)
    firsts = np.unique(found.labels, return_index=True)[1]
    assert (len(firsts), found.n_clusters) == (count, count)
    assert (np.diff(firsts) > 0).all()
    assert len(cluster_solution(found.solution, merge=merge).labels) == n


@pytest.mark.parametrize(("n", "d"), [(8, 2), (20, 3), (60, 3), (40, 4), (900, 3), (100, 8)])
def test_a_cloud_is_one_cluster(n, d):
    assert cluster(np.random.default_rng(n).normal(size=(n, d))).n_clusters == 1


def test_planes_that_share_a_line_are_told_apart_in_a_connected_graph():
    points, truth = subspaces((2, 2), 3, 450)
    found = cluster(points, truth=truth)
    assert (found.solution.n_components, found.n_clusters) == (1, 2)
    assert found.error_percent < 1


def test_rounding_does_not_decide_the_form():
    assert cluster(np.loadtxt(FILES / "subspaces-6-decimals.csv", delimiter=",")).solution.n_components == 3
    short_tracks = rigid_bodies(frames=15, each=100, noise=0.05)[0].astype(np.float32)
    assert kind_of(choose_form(short_tracks)) == kind_of(Form(noise=1, affine=True))


def test_fewer_points_than_dimensions_are_reached():
    points, truth = subspaces((3,) * 6, 300, 10, noise=0.3)
    assert set(solve(points).status) == {"unreachable"}
    assert cluster(points, 6).labels.tolist() == truth.tolist()


@pytest.mark.parametrize("scale", [1e-120, 1e120])
@pytest.mark.parametrize("name", ["independent", "outliers", "motions"])
def test_order_and_scale_do_not_matter(name, scale):
    points, truth = DATA[name][0](0)
    order = np.random.default_rng(0).permutation(len(points))
    assert cluster(points[order] * scale, truth=truth[order]).error_percent == 0


@quick(15)
@given(RANDOM)
def test_diagnostics_agree_with_dense_arithmetic(random):
    points, truth = random.normal(size=(40, 4)), random.integers(-1, 3, 40)
    found = cluster(points, 3, truth=truth)
    sizes, known = np.abs(found.solution.coefficients.toarray()), truth >= 0
    graph = sizes / sizes.max(axis=1, keepdims=True)
    graph += graph.T
    spectrum = np.linalg.eigvalsh(laplacian(graph, normed=True))
    np.testing.assert_allclose(found.spectrum, spectrum[: len(found.spectrum)], atol=1e-9)
    for each, connectivity in enumerate(found.class_connectivity):
        inner = graph[truth == each][:, truth == each]
        assert connectivity == pytest.approx(np.linalg.eigvalsh(laplacian(inner, normed=True))[1], abs=1e-9)
    wrong = min((np.array(names)[found.labels] != truth)[known].mean() for names in permutations(range(3)))
    assert found.error_percent == pytest.approx(100 * wrong)
    sizes, classes = sizes[known][:, known], truth[known]
    foreign, totals = (sizes * (classes[:, None] != classes)).sum(axis=1), sizes.sum(axis=1)
    assert found.foreign_mass == pytest.approx(np.mean(foreign[totals > 0] / totals[totals > 0]))


def test_true_labels_may_be_text_or_absent():
    points, truth = lines_and_planes()
    assert cluster(points, truth=np.array(["plane", "line"])[truth]).error_percent == 0
    assert cluster(points, truth=np.full(len(points), -1)).error_percent is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_clusters": 0}, "from 1 to 600"),
        ({"n_clusters": 601}, "from 1 to 600"),
        ({"n_clusters": 2.5}, "whole number"),
        ({"n_clusters": 501}, "limit of 500"),
        ({"noise": 0}, "above 0"),
        ({"noise": 1, "exact": True}, "takes no λ"),
        ({"truth": [0, 1]}, "600 true labels"),
        ({"truth": [np.nan] * 600}, "NaN"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        cluster(np.ones((600, 2)), **options)


def test_progress_rises_to_the_end():
    heard = []
    cluster(rigid_bodies(noise=0.5)[0], 3, progress=heard.append)
    assert heard == sorted(heard)
    assert heard[-1] == 1


def test_the_estimator_works_inside_scikit_learn():
    from sklearn.base import clone, is_clusterer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import Normalizer

    points, truth = subspaces(noise=0.1)
    model = clone(SparseSubspaceClustering(2, noise=4.0)).set_params(n_clusters=3)
    assert is_clusterer(model)
    assert make_pipeline(Normalizer(), model).fit_predict(points).tolist() == truth.tolist()
    assert (model.n_clusters_, model.form_, model.n_features_in_) == (3, Form(noise=4), 20)
    assert (model.affinity_matrix_ != model.affinity_matrix_.T).nnz == 0
    assert np.linalg.norm(model.representation_matrix_ @ points - points, axis=1).max() < 0.5
    with pytest.raises(ValueError, match="no parameter 'alpha'"):
        model.set_params(alpha=1)


def test_blas_gets_its_threads_back():
    def threads():
        return max(each["num_threads"] for each in threadpool_info() if "numpy" in each["filepath"])

    during = []
    with threadpool_limits(2):
        cluster(rigid_bodies(noise=0.5)[0], 3, progress=lambda _: during.append(threads()))
        assert (during[0], threads()) == (1, 2)
