"""See why Sparse Subspace Clustering graphs are connected, or are not.

Points are rows, and indices count from 0. Each name is loaded when it is first used, so importing this
package is quick and brings in neither Qt nor matplotlib.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .app.export.data import export as export
    from .app.export.library import render as render
    from .app.scene.points_file import read_data as read_data
    from .app.scene.points_file import read_points as read_points
    from .app.scene.tables.reading import AmbiguousFile as AmbiguousFile
    from .app.ui.launch import show as show
    from .geometry.counterexample import counterexample as counterexample
    from .geometry.counterexample import disconnected_range as disconnected_range
    from .solver.clustering.choice import default_lambda as default_lambda
    from .solver.clustering.estimator import SparseSubspaceClustering as SparseSubspaceClustering
    from .solver.clustering.pipeline import Clustering as Clustering
    from .solver.clustering.pipeline import cluster as cluster
    from .solver.exact import verify as verify
    from .solver.experiments import phase_diagram as phase_diagram
    from .solver.experiments import random_robustness as random_robustness
    from .solver.experiments import robustness as robustness
    from .solver.regions import AssumptionFails as AssumptionFails
    from .solver.regions import cones_overlap as cones_overlap
    from .solver.regions import free_region as free_region
    from .solver.regions import residual_holes as residual_holes
    from .solver.solution import Solution as Solution
    from .solver.solution import solve as solve

_HOMES = {
    "AmbiguousFile": ".app.scene.tables.reading",
    "AssumptionFails": ".solver.regions",
    "Clustering": ".solver.clustering.pipeline",
    "Solution": ".solver.solution",
    "SparseSubspaceClustering": ".solver.clustering.estimator",
    "cluster": ".solver.clustering.pipeline",
    "cones_overlap": ".solver.regions",
    "counterexample": ".geometry.counterexample",
    "default_lambda": ".solver.clustering.choice",
    "disconnected_range": ".geometry.counterexample",
    "export": ".app.export.data",
    "free_region": ".solver.regions",
    "phase_diagram": ".solver.experiments",
    "random_robustness": ".solver.experiments",
    "read_data": ".app.scene.points_file",
    "read_points": ".app.scene.points_file",
    "render": ".app.export.library",
    "residual_holes": ".solver.regions",
    "robustness": ".solver.experiments",
    "show": ".app.ui.launch",
    "solve": ".solver.solution",
    "verify": ".solver.exact",
}

if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(importlib.import_module(_HOMES[name], __name__), name)
        return value

    def __dir__() -> list[str]:
        return __all__
