"""`conescope solve SOURCE`"""

import math
from argparse import ArgumentParser, Namespace
from typing import Any

import numpy as np

from ...solver.solution import Solution, solve
from ..scene.wording import summary
from .method import add_method_arguments, check_output, deliver, form_fields, form_from, reporting
from .source import add_source_arguments, scene_from


def add_arguments(parser: ArgumentParser) -> None:
    add_source_arguments(parser)
    add_method_arguments(parser, "the scene's form, or the exact LP", "edges")
    parser.add_argument(
        "--tolerance",
        type=float,
        help="the share of a point's length that counts as rounding (default: read from the values)",
    )


def run(arguments: Namespace) -> None:
    check_output(arguments, "graph")
    scene = scene_from(arguments)
    form = form_from(arguments, scene)
    with reporting("Solving") as progress:
        solution = solve(scene.points, **vars(form), tolerance=arguments.tolerance, progress=progress)
    deliver(arguments, scene, solution, None, lambda: _fields(solution), lambda: _lines(solution))


def _neighbours(solution: Solution) -> list[list[int]]:
    columns = (solution.edges[1] % len(solution.points)).tolist()
    ends = np.cumsum(solution.degrees).tolist()
    return [columns[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def _fields(solution: Solution) -> dict[str, Any]:
    return form_fields(solution) | {
        "rank": solution.rank,
        "tolerance": float(solution.tolerance),
        "labels": solution.labels.tolist(),
        "neighbours": _neighbours(solution),
        "status": solution.status.tolist(),
        "l1_norms": solution.l1_norms.tolist(),
        "objective_values": solution.objective_values.tolist(),
    }


def _lines(solution: Solution) -> list[str]:
    rows = zip(
        solution.labels.tolist(),
        solution.status.tolist(),
        solution.objective_values.tolist(),
        _neighbours(solution),
        strict=True,
    )
    cost = "L1 norm" if solution.form.weight is None else "objective"
    lines = [
        summary(solution),
        f"For each point: {solution.form.objective}.",
        f"Rank {solution.rank}, tolerance {solution.tolerance:.1e}. Points and components count from 0.",
        "",
        f"  point  component  status      {cost:>11}  neighbours",
    ]
    for point, (label, status, value, neighbours) in enumerate(rows):
        shown = "-" if math.isnan(value) else f"{value:.6g}"
        lines.append(
            f"{point:>7}  {label:>9}  {status:<11} {shown:>11}  {' '.join(map(str, neighbours))}".rstrip()
        )
    return lines
