"""What `solve` and `cluster` share: the options for the form and the output, and writing the result."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from ...geometry.arrays import Indices
from ...geometry.progress import Progress
from ...solver.form import Form
from ...solver.solution import Solution
from ..export.data import DATA_FORMATS, TABLES, check_data_path, write_data
from ..scene.atomic import write_atomically
from ..scene.document import Scene
from ..scene.sources import spare_source

_AUTO = "auto"


def add_method_arguments(parser: ArgumentParser, usual_form: str, usual_table: str) -> None:
    forms = parser.add_argument_group(
        "the form", f"λ is a number above 0, or {_AUTO}. Default: {usual_form}."
    )
    residual = forms.add_mutually_exclusive_group()
    for name, norm in (("noise", "₂"), ("outliers", "₁")):
        residual.add_argument(
            f"--{name}", type=_weight, nargs="?", const=_AUTO, metavar="λ", help=f"minimise ‖a‖₁ + λ‖e‖{norm}"
        )
    residual.add_argument("--exact", action="store_true", help="allow no residual")
    forms.add_argument("--affine", action=BooleanOptionalAction, help="whether the coefficients sum to 1")
    add = parser.add_argument
    add("--json", action="store_true", help="print JSON, which is also what a .json FILE gets")
    add(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help=f"the data as {', '.join(DATA_FORMATS)}; else the report",
    )
    add(
        "--table",
        choices=TABLES,
        help=f"what a .csv FILE holds (default: as its name ends, or {usual_table})",
    )


def _weight(text: str) -> float | str:
    try:
        return text if text == _AUTO else float(text)
    except ValueError:
        raise ArgumentTypeError(f"λ must be a number or {_AUTO}, not {text!r}") from None


def form_from(arguments: Namespace, scene: Scene) -> Form:
    """The scene's form, with what the options change."""
    form = scene.form if arguments.affine is None else replace(scene.form, affine=arguments.affine)
    if arguments.exact:
        return Form(affine=form.affine)
    for kind in ("noise", "outliers"):
        weight = getattr(arguments, kind)
        if weight == _AUTO:
            from ...solver.clustering.choice import default_lambda

            weight = default_lambda(scene.points, kind, form.affine)
        if weight is not None:
            return Form(affine=form.affine, **{kind: weight})
    return form


def check_output(arguments: Namespace, what: str) -> None:
    """Refuses, before any work is done, an output that could not be written."""
    if arguments.output:
        spare_source(arguments.source, arguments.output, what)
    if arguments.table:
        if not arguments.output:
            raise ValueError("--table says what a CSV file holds, so it needs -o FILE.csv.")
        check_data_path(arguments.output, arguments.table)


def reporting(title: str) -> AbstractContextManager[Progress | None]:
    """A progress bar on a terminal. Elsewhere, it is not even loaded."""
    if not sys.stderr.isatty():
        return nullcontext()
    from .long_runs import progress_bar

    return progress_bar(title)


def form_fields(solution: Solution) -> dict[str, Any]:
    """The keys that both commands' JSON starts with."""
    count, dimension = solution.points.shape
    return {
        "n_points": count,
        "dimension": dimension,
        "form": solution.form,
        "objective": solution.form.objective,
        "components": solution.n_components,
    }


def deliver(
    arguments: Namespace,
    scene: Scene,
    solution: Solution,
    clusters: Indices | None,
    fields: Callable[[], dict[str, Any]],
    lines: Callable[[], list[str]],
) -> None:
    """Write the data, or else the report: `fields` as JSON or `lines` as text."""
    output: Path | None = arguments.output
    if output and output.suffix.lower() in DATA_FORMATS:
        write_data(output, scene, solution, clusters, table=arguments.table)
        if not arguments.json:
            return
        output = None
    as_json = arguments.json or (output is not None and output.suffix.lower() == ".json")
    report = (msgspec.json.encode(fields()).decode() if as_json else "\n".join(lines())) + "\n"
    if output:
        write_atomically(output, report.encode())
    else:
        sys.stdout.write(report)
