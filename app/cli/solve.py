"""`conescope solve SOURCE`"""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import msgspec
import numpy as np

from ...solver.solution import Solution, solve
from ..scene.atomic import write_atomically
from ..scene.sources import load_source
from ..scene.wording import summary
from . import SOURCE_HELP


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help=SOURCE_HELP)
    parser.add_argument(
        "--json", action="store_true", help="print JSON, which is also what a .json FILE gets"
    )
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="write to FILE")
    parser.add_argument(
        "--tolerance",
        type=float,
        help="the share of a point's length that counts as rounding (default: read from the values)",
    )


def run(arguments: Namespace) -> None:
    output: Path | None = arguments.output
    if output and output.exists() and os.path.isfile(arguments.source) and output.samefile(arguments.source):
        raise ValueError(f"Writing the graph to {output} would overwrite the points. Choose another file.")
    solution = solve(load_source(arguments.source).points, tolerance=arguments.tolerance)
    as_json = arguments.json or (output is not None and output.suffix.lower() == ".json")
    report = (_json if as_json else _table)(solution) + "\n"
    if output:
        write_atomically(output, report.encode())
    else:
        sys.stdout.write(report)


def _neighbours(solution: Solution) -> list[list[int]]:
    columns = (solution.edges[1] % len(solution.points)).tolist()
    ends = np.cumsum(solution.degrees).tolist()
    return [columns[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def _json(solution: Solution) -> str:
    report = {
        "n_points": len(solution.points),
        "dimension": solution.points.shape[1],
        "rank": solution.rank,
        "tolerance": float(solution.tolerance),
        "components": solution.n_components,
        "labels": solution.labels.tolist(),
        "neighbours": _neighbours(solution),
        "status": solution.status.tolist(),
        "l1_norms": solution.l1_norms.tolist(),
    }
    return msgspec.json.encode(report).decode()


def _table(solution: Solution) -> str:
    rows = zip(
        solution.labels.tolist(),
        solution.status.tolist(),
        solution.l1_norms.tolist(),
        _neighbours(solution),
        strict=True,
    )
    lines = [
        summary(solution),
        f"Rank {solution.rank}, tolerance {solution.tolerance:.1e}. Points and components count from 0.",
        "",
        "  point  component  status          L1 norm  neighbours",
    ]
    for point, (label, status, norm, neighbours) in enumerate(rows):
        shown = f"{norm:.6g}" if neighbours else "-"
        lines.append(
            f"{point:>7}  {label:>9}  {status:<11} {shown:>11}  {' '.join(map(str, neighbours))}".rstrip()
        )
    return "\n".join(lines)
