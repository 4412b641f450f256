"""`conescope sweep`"""

import csv
import io
import math
import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, count, groupby, pairwise, product
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ...geometry.arguments import real_number, whole_number
from ...geometry.counterexample import MAX_DELTA, check_size, counterexample, disconnected_range
from ...solver import experiments
from ...solver.experiments import PhaseDiagram, Robustness, check_random_size, check_solves
from ..scene.atomic import replacing, write_atomically
from .long_runs import MAX_WORKERS, core_count, progress_bar, worker_processes

_EXAMPLES = """\
Each option takes several values, with spaces between them. A:B is the whole numbers from A to B, and A:B:N
is N values from A to B, in equal steps or, for --jitter, in equal ratios.

examples:
  conescope sweep                                 the counterexample's phase diagram over m and δ
  conescope sweep --m 5:9 --delta 0.01:0.8:200 --d 4 5 -o phase.csv phase.pdf
  conescope sweep --jitter                        how much jitter the counterexample survives
  conescope sweep --m 6 9 12 --jitter 0.001:0.1:20 --trials 200
  conescope sweep --random 8 16 --d 3 4 --jitter 0 --trials 5000
"""
_DEFAULT_STEM = "conescope-sweep"
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class _Report:
    rows: Sequence[Sequence[object]]  # the header first
    chart: Callable[[str], bytes]
    summary: Iterable[str]


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog, parser.formatter_class = _EXAMPLES, RawDescriptionHelpFormatter
    ms, deltas = experiments.DEFAULT_MS, experiments.DEFAULT_DELTAS
    several = partial(parser.add_argument, nargs="+", action="extend")
    several(
        "--m",
        type=_whole_numbers,
        help=f"steps in half a ring (default: {ms[0]}:{ms[-1]}; with --jitter, {experiments.DEFAULT_M})",
    )
    several(
        "--delta",
        type=partial(_real_numbers, np.linspace),
        help=f"the rings' offset δ (default: {deltas[0]}:{deltas[-1]}:{len(deltas)}; "
        f"with --jitter, {experiments.DEFAULT_DELTA})",
    )
    several("--d", type=_whole_numbers, help="dimensions (default: 4)")
    several(
        "--jitter",
        nargs="*",
        type=partial(_real_numbers, np.geomspace),
        metavar="SIGMA",
        help="run trials with Gaussian noise of these standard deviations on each coordinate "
        f"(alone: {experiments.DEFAULT_JITTERS[0]} to {experiments.DEFAULT_JITTERS[-1]})",
    )
    several("--random", type=_whole_numbers, metavar="N", help="run the trials on N random unit vectors")
    parser.add_argument("--trials", type=int, help=f"for each jitter (default: {experiments.DEFAULT_TRIALS})")
    parser.add_argument("--seed", type=int, help=f"of the trials (default: {experiments.DEFAULT_SEED})")
    parser.add_argument("--workers", type=int, default=core_count(), help="processes (default: one a core)")
    several(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help=f"each .csv, .pdf, .svg or .png (default: {_DEFAULT_STEM}.csv and .pdf, numbered if taken)",
    )


def run(arguments: Namespace) -> None:
    for path in arguments.output or _unused_paths():
        _check_output(path)
    whole_number("--workers", arguments.workers, 1, MAX_WORKERS)
    for delta in chain(*arguments.delta or []):
        real_number("δ", delta, MAX_DELTA)
    has_trials = arguments.jitter is not None or arguments.random
    report = (_sweep_trials if has_trials else _sweep_phases)(arguments)
    paths = list(dict.fromkeys(arguments.output or _unused_paths()))
    # The numbers are saved first, so that nothing which fails later can lose them.
    for path in sorted(paths, key=lambda path: not _is_table(path)):
        write_atomically(path, _csv(report.rows) if _is_table(path) else report.chart(path.suffix.lower()))
    print(*report.summary, f"Wrote {', '.join(map(str, paths))}.", sep="\n")


def _sweep_phases(arguments: Namespace) -> _Report:
    from ..export import charts

    if arguments.trials is not None or arguments.seed is not None:
        raise ValueError("--trials and --seed need --jitter or --random: a phase diagram has no randomness.")
    ms = _merged(arguments.m, experiments.DEFAULT_MS)
    deltas = _merged(arguments.delta, experiments.DEFAULT_DELTAS)
    dimensions = _merged(arguments.d, [4])
    check_solves(len(ms) * len(deltas) * len(dimensions))
    costs = [sum(check_size(m, d) for m in ms) for d in dimensions]
    jobs = [partial(experiments.phase_diagram, ms, deltas, d) for d in dimensions]
    diagrams = _run_all(jobs, costs, arguments.workers)
    rows = [
        (diagram.d, m, delta, components)
        for diagram in diagrams
        for (m, delta), components in zip(
            product(ms, deltas), diagram.components.ravel().tolist(), strict=True
        )
    ]
    return _Report(
        [("d", "m", "delta", "components"), *rows],
        partial(charts.phase_chart, diagrams),
        _phase_summary(diagrams),
    )


def _phase_summary(diagrams: list[PhaseDiagram]) -> Iterator[str]:
    yield f"{'d':>2} {'m':>4}  {'sharp interval':<20}  δ measured as disconnected"
    for diagram in diagrams:
        for m, counts in zip(diagram.ms.tolist(), diagram.components, strict=True):
            ends = disconnected_range(m)
            sharp = f"({ends[0]:.6f}, {ends[1]:.6f})" if ends else "none"
            cells = zip(counts > 1, diagram.deltas.tolist(), strict=True)
            runs = [
                [delta for _, delta in run] for split, run in groupby(cells, lambda cell: cell[0]) if split
            ]
            measured = ", ".join(f"{run[0]} to {run[-1]}" if run[1:] else str(run[0]) for run in runs)
            yield f"{diagram.d:>2} {m:>4}  {sharp:<20}  {measured or 'none'}"


def _sweep_trials(arguments: Namespace) -> _Report:
    from ..export import charts

    jitters = _merged(arguments.jitter, experiments.DEFAULT_JITTERS)
    trials = experiments.DEFAULT_TRIALS if arguments.trials is None else arguments.trials
    seed = experiments.DEFAULT_SEED if arguments.seed is None else arguments.seed
    axes = {"d": _merged(arguments.d, [4])}
    if not arguments.random:
        axes["m"] = _merged(arguments.m, [experiments.DEFAULT_M])
        axes["delta"] = _merged(arguments.delta, [experiments.DEFAULT_DELTA])
    elif arguments.m or arguments.delta:
        raise ValueError("--m and --delta describe the counterexample, so they cannot go with --random.")
    else:
        axes["n"] = _merged(arguments.random, [])
    curves = math.prod(map(len, axes.values()))
    experiments.check_trials(jitters, trials, seed)
    check_solves(curves * len(jitters) * trials)
    if curves > charts.MAX_CURVES and not (arguments.output and all(map(_is_table, arguments.output))):
        raise ValueError(
            f"{curves:,} curves are past a plot's limit of {charts.MAX_CURVES}. Sweep fewer values, "
            "or write only the numbers, with -o FILE.csv."
        )
    cases = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    costs = [
        check_random_size(**case)[0] if "n" in case else check_size(case["m"], case["d"]) for case in cases
    ]
    results = _run_all(
        [partial(_trials, case, jitters, trials, seed) for case in cases], costs, arguments.workers
    )
    rows = [
        (*case.values(), seed, jitter, trial, components)
        for case, result in zip(cases, results, strict=True)
        for jitter, counts in zip(jitters, result.components.tolist(), strict=True)
        for trial, components in enumerate(counts)
    ]
    names = [
        ", ".join(f"{key} = {value}" for key, value in case.items()).replace("delta", "δ") for case in cases
    ]
    named = dict(zip(names, results, strict=True))
    as_maths = {"$" + name.replace(", ", "$, $").replace("δ", r"\delta") + "$": named[name] for name in named}
    return _Report(
        [(*axes, "seed", "jitter", "trial", "components"), *rows],
        partial(charts.robustness_chart, as_maths),
        _trials_summary(named),
    )


def _trials(case: dict[str, Any], jitters: list[float], trials: int, seed: int, **running: Any) -> Robustness:
    if "n" in case:
        return experiments.random_robustness(case["n"], case["d"], jitters, trials, seed, **running)
    return experiments.robustness(counterexample(**case), jitters, trials, seed, **running)


def _trials_summary(named: dict[str, Robustness]) -> Iterator[str]:
    for name, result in named.items():
        yield name
        for jitter, counts in zip(result.jitters, result.components, strict=True):
            yield f"  jitter {jitter:<11g} {(counts > 1).sum():>6,} of {len(counts):,} disconnected"


def _run_all(jobs: Sequence[Callable[..., _Result]], costs: list[int], workers: int) -> list[_Result]:
    """Run the experiments in turn under one bar, of which each has a share in proportion to its cost."""
    results = []
    ends = np.cumsum([0, *costs]) / sum(costs)
    with progress_bar("Sweeping") as show, worker_processes(workers) as executor:
        for job, span in zip(jobs, pairwise(ends), strict=True):
            results.append(
                job(
                    executor=executor,
                    progress=lambda done, span=span: show(float(np.interp(done, (0, 1), span))),
                )
            )
    return results


def _merged(groups: list[list[Any]] | None, default: Iterable[Any]) -> list[Any]:
    return sorted(set(chain(*groups) if groups else default))


def _whole_numbers(word: str) -> list[int]:
    with suppress(ValueError):
        first, last = map(int, word.split(":") if ":" in word else (word, word))
        if 0 <= last - first < experiments.MAX_SOLVES:
            return list(range(first, last + 1))
    raise ArgumentTypeError(f"{word!r} is not a whole number or a rising range such as 5:16{_hint(word)}")


def _real_numbers(spaced: Callable[[float, float, int], Iterable[float]], word: str) -> list[float]:
    with suppress(ValueError):
        if ":" not in word:
            return [float(word)]
        first, last, steps = word.split(":")
        low, high = float(first), float(last)
        if low == 0 and spaced is np.geomspace:
            raise ArgumentTypeError("a range in equal ratios cannot start at 0; give 0 as a value of its own")
        if 0 <= low < high <= experiments.MAX_JITTER and 2 <= int(steps) <= experiments.MAX_SOLVES:
            return [float(f"{value:.14g}") for value in spaced(low, high, int(steps))]
    raise ArgumentTypeError(
        f"{word!r} is not a number or a rising range such as 0.1:0.5:9, "
        f"which ends with a count from 2 to {experiments.MAX_SOLVES:,}{_hint(word)}"
    )


def _hint(word: str) -> str:
    return " (use spaces between values, and a decimal point)" * ("," in word)


def _is_table(path: Path) -> bool:
    return path.suffix.lower() == ".csv"


def _unused_paths() -> list[Path]:
    stems = chain([_DEFAULT_STEM], (f"{_DEFAULT_STEM}-{number}" for number in count(2)))
    pairs = ([Path(f"{stem}.csv"), Path(f"{stem}.pdf")] for stem in stems)
    return next(pair for pair in pairs if not any(map(os.path.lexists, pair)))


class _RehearsalOverError(Exception):
    pass


def _check_output(path: Path) -> None:
    from ..export import charts

    if not _is_table(path) and path.suffix.lower() not in charts.SUFFIXES:
        raise ValueError(f"Cannot write {path}: the name must end in .csv, .pdf, .svg or .png.")
    with suppress(_RehearsalOverError), replacing(path):
        raise _RehearsalOverError


def _csv(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()
