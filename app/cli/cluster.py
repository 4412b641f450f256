"""`conescope cluster SOURCE`"""

from argparse import ArgumentParser, Namespace
from typing import Any

import numpy as np

from ...geometry.counting import counted
from ...solver.clustering.pipeline import Clustering, cluster
from ..scene.document import UNLABELLED, Scene
from ..scene.wording import sizes
from .method import add_method_arguments, check_output, deliver, form_fields, form_from, reporting
from .source import add_source_arguments, scene_from

_EIGENVALUES_SHOWN = 12


def add_arguments(parser: ArgumentParser) -> None:
    add_source_arguments(parser)
    parser.add_argument(
        "-k", "--clusters", type=int, metavar="K", help="how many (default: the scene's number, or estimated)"
    )
    parser.add_argument(
        "--no-merge", action="store_true", help="stop at the components, or at the plain spectral clusters"
    )
    add_method_arguments(
        parser, "the scene's form if it is not plain, or else chosen from the points", "labels"
    )


def run(arguments: Namespace) -> None:
    check_output(arguments, "clusters")
    scene = scene_from(arguments)
    form = form_from(arguments, scene)
    with reporting("Clustering") as progress:
        found = cluster(
            scene.points,
            scene.grouping.count if arguments.clusters is None else arguments.clusters,
            noise=form.noise,
            outliers=form.outliers,
            affine=form.affine or arguments.affine,
            exact=form.weight is None and (arguments.exact or not scene.form.is_plain),
            merge=not arguments.no_merge,
            truth=scene.truth,
            progress=progress,
        )
    deliver(
        arguments,
        scene,
        found.solution,
        found.labels,
        lambda: _fields(scene, found),
        lambda: _lines(scene, found),
    )


def _connectivity(scene: Scene, found: Clustering) -> dict[str, float]:
    if scene.truth is None or found.class_connectivity is None:
        return {}
    classes, firsts = np.unique(scene.truth, return_index=True)
    names = map(scene.class_of, firsts[classes != UNLABELLED].tolist())
    return dict(zip(names, found.class_connectivity.tolist(), strict=True))


def _fields(scene: Scene, found: Clustering) -> dict[str, Any]:
    fields = form_fields(found.solution) | {
        "n_clusters": found.n_clusters,
        "count_is_guess": found.count_is_guess,
        "labels": found.labels.tolist(),
        "labels_before_merging": found.labels_before_merging.tolist(),
        "steps": found.steps,
        "spectrum": found.spectrum.tolist(),
    }
    if found.error_percent is not None:
        fields["error_percent"], fields["foreign_mass"] = found.error_percent, found.foreign_mass
        fields["class_connectivity"] = _connectivity(scene, found)
    return fields


def _lines(scene: Scene, found: Clustering) -> list[str]:
    counts = ", ".join(f"{count:,}" for count in np.bincount(found.labels).tolist())
    spectrum = ", ".join(f"{value:.3g}" for value in found.spectrum[:_EIGENVALUES_SHOWN].tolist())
    lines = [f"{sizes(found.solution)[0]}: {counted(found.n_clusters, 'cluster')} of {counts} points."]
    if found.count_is_guess:
        lines.append("That is a guess: the spectrum shows no clear number of clusters. Give it with -k K.")
    lines += [
        *(f"  {step}" for step in found.steps),
        f"The Laplacian's smallest eigenvalues: {spectrum}.",
    ]
    if found.error_percent is not None:
        each = ", ".join(f"{value:.3g} for {name}" for name, value in _connectivity(scene, found).items())
        lines += [
            f"Error against the true labels: {found.error_percent:.2f}%.",
            f"Share of the L1 mass on other classes: {found.foreign_mass:.2%}.",
            f"Each class's connectivity λ₂, which is 0 where it is split: {each}.",
        ]
    lines += ["Points and clusters count from 0.", "", "  point  cluster  before merging"]
    rows = enumerate(zip(found.labels.tolist(), found.labels_before_merging.tolist(), strict=True))
    return lines + [f"{point:>7}  {label:>7}  {before:>14}" for point, (label, before) in rows]
