"""`conescope verify SOURCE`"""

from argparse import ArgumentParser, Namespace
from typing import get_args

from ...geometry.counting import counted
from ...solver.assumptions import point_name
from ...solver.exact import Failure, verify
from ...solver.exact_algebra import Values
from ...solver.solution import solve
from ..scene.wording import sizes
from .long_runs import progress_bar
from .source import add_source_arguments, scene_from

_READINGS = {"decimal": "the coordinates as decimals", "binary": "the coordinates as binary floats"}
_STATUSES = {
    "ok": "with a unique optimum",
    "tie": "with several optima, whose neighbours are all that any of them uses",
    "origin": "at the origin",
    "unreachable": "outside the span of the others",
}


def add_arguments(parser: ArgumentParser) -> None:
    add_source_arguments(parser)
    parser.add_argument(
        "--values",
        choices=get_args(Values),
        help="take the coordinates as decimals, where 0.1 + 0.2 is 0.3, or as binary floats "
        "(default: decimal if most points have at most 15 digits)",
    )


def run(arguments: Namespace) -> None:
    scene = scene_from(arguments)
    if not scene.form.is_plain:
        raise ValueError(
            f"Exact proofs are for the plain problem, and this scene's is to {scene.form.objective}."
        )
    points = scene.points
    with progress_bar("Solving") as progress:
        solution = solve(points, progress=progress)
    with progress_bar("Proving") as progress:
        result = verify(solution, values=arguments.values, progress=progress)
    reading = _READINGS[result.values]
    print(f"{', '.join(sizes(solution))}.")
    if result.proved:
        print(f"Proved in exact arithmetic, taking {reading}:")
        for status, meaning in _STATUSES.items():
            if count := int((solution.status == status).sum()):
                print(f"  {counted(count, 'point')} {meaning}")
        return
    for failure in result.failures:
        print(_line(failure, len(points)))
    raise ValueError(
        f"The graph is not proved for {len(result.failures):,} of {counted(len(points), 'point')}, taking "
        f"{reading}. The solver treats a share of {solution.tolerance:.0e} of a point's length as rounding, "
        "and a proof cannot."
    )


def _line(failure: Failure, count: int) -> str:
    verdict = "false in exact arithmetic" if failure.refuted else "undecided"
    return f"  {point_name(failure.point, count)}: {verdict}: {failure.reason}"
