"""`cluster` behind scikit-learn's interface. scikit-learn itself is not needed."""

from dataclasses import asdict, dataclass, fields
from typing import Any, Self

from numpy.typing import ArrayLike

from ...geometry.arrays import Indices
from .pipeline import cluster
from .spectral import affinities


@dataclass(eq=False)
class SparseSubspaceClustering:
    """The parameters are those of `cluster`.

    `fit` sets `labels_`, `n_clusters_`, `form_` (the one solved), `representation_matrix_` (sparse, one row a
    point), `affinity_matrix_`, `n_features_in_` and `clustering_`, which is all that `cluster` returns.
    """

    n_clusters: int | None = None
    noise: float | None = None
    outliers: float | None = None
    affine: bool | None = None
    exact: bool = False
    merge: bool = True

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return asdict(self)

    def set_params(self, **params: Any) -> Self:
        known = [field.name for field in fields(self)]
        if unknown := params.keys() - known:
            raise ValueError(f"There is no parameter {min(unknown)!r}. They are {', '.join(known)}.")
        vars(self).update(params)
        return self

    def fit(self, X: ArrayLike, y: object = None) -> Self:  # noqa: N803
        """Cluster the rows of X. `y` is ignored."""
        self.clustering_ = found = cluster(X, **self.get_params())
        self.labels_, self.n_clusters_, self.form_ = found.labels, found.n_clusters, found.solution.form
        self.representation_matrix_ = found.solution.coefficients
        self.affinity_matrix_ = affinities(self.representation_matrix_)
        self.n_features_in_ = found.solution.points.shape[1]
        return self

    def fit_predict(self, X: ArrayLike, y: object = None) -> Indices:  # noqa: N803
        return self.fit(X).labels_

    def __sklearn_tags__(self) -> object:
        """Only scikit-learn calls this, so it is there to import."""
        from sklearn.utils import Tags, TargetTags  # type: ignore[import-untyped, import-not-found, unused-ignore]

        return Tags(estimator_type="clusterer", target_tags=TargetTags(required=False))
