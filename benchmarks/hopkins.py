"""Motion segmentation on Hopkins 155, against the reference SSC-ADMM.

python benchmarks/hopkins.py FOLDER [--commands] [--thinned] [--each]
"""

import argparse
import os
import resource
import subprocess
import sys
from functools import partial
from pathlib import Path

import conescope
import numpy as np
from common import against, one_thread, print_table, seconds
from conescope.solver.clustering.diagnostics import error_percent
from ssc_admm import read_sequence, ssc_admm

METHODS = {"conescope": lambda points, count: conescope.cluster(points, count).labels, "SSC-ADMM": ssc_admm}


def measure(method, points, truth):
    """The error in percent, and the seconds taken."""
    found = []
    duration = seconds(lambda: found.append(method(points, truth.max() + 1)))
    return error_percent(found[0], truth), duration


def some_points(points, truth, share):
    kept = np.random.default_rng(0).random(len(points)) < share
    return points[kept], np.unique(truth[kept], return_inverse=True)[1]


def some_frames(points, truth, frames):
    return points.reshape(len(points), -1, 2)[:, frames].reshape(len(points), -1), truth


def with_jitter(points, truth):
    return points + np.random.default_rng(0).normal(0, 0.002 * points.std(), points.shape), truth


THINNINGS = {
    "half of the points": partial(some_points, share=0.5),
    "a quarter of the points": partial(some_points, share=0.25),
    "every third frame": partial(some_frames, frames=slice(None, None, 3)),
    "the first 12 frames": partial(some_frames, frames=slice(12)),
    "jitter of 0.2%": with_jitter,
}


def compare(sequences):
    """(sequence, method, error or seconds)"""
    return np.array([[measure(method, *sequence) for method in METHODS.values()] for sequence in sequences])


def summary(title, results):
    errors, times = results[..., 0], results[..., 1].sum(axis=0)
    return [
        title,
        len(results),
        *(f"{each.mean():.2f}% ({np.median(each):.2f}%, {each.max():.0f}%)" for each in errors.T),
        *(f"{each:.1f}" for each in times),
        against(times[1] / times[0], 2),
    ]


def summaries(sequences, results, thinned):
    yield summary("all", results)
    motions = np.array([truth.max() + 1 for _, truth in sequences])
    for count in np.unique(motions):
        yield summary(f"{count} motions", results[motions == count])
    for title, thin in THINNINGS.items() if thinned else ():
        yield summary(title, compare([thin(*sequence) for sequence in sequences]))


def command_seconds(*words):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(list(map(str, words)), check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])


def compare_commands(paths, sequences):
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    program, peer = Path(sys.executable).with_name("conescope"), Path(__file__).with_name("ssc_admm.py")
    ours = theirs = 0
    for path, (_, truth) in zip(paths, sequences, strict=True):
        ours += command_seconds(program, "cluster", path, "-k", truth.max() + 1, "--json")
        theirs += command_seconds(sys.executable, peer, path)
    rows = [[f"{ours:.1f}", f"{theirs:.1f}", against(theirs / ours, 2)]]
    print_table("A process for each sequence, in seconds", [*METHODS, "Speed-up"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="holds the *_truth.mat files, at any depth")
    parser.add_argument("--commands", action="store_true", help="also time whole commands, with start-up")
    parser.add_argument("--thinned", action="store_true", help="also try fewer points and fewer frames")
    parser.add_argument("--each", action="store_true", help="also list every sequence")
    arguments = parser.parse_args()
    paths = sorted(arguments.folder.rglob("*_truth.mat"))
    if not paths:
        parser.error(f"{arguments.folder} holds no *_truth.mat file")
    sequences = [read_sequence(path) for path in paths]
    compare(sequences[:1])  # Loads what each method imports.
    with one_thread():
        results = compare(sequences)
        header = ["Sequences", "Count", *METHODS, *(f"{name}, s" for name in METHODS), "Speed-up"]
        title = "Hopkins 155: mean error (median, worst) and total time"
        print_table(title, header, summaries(sequences, results, arguments.thinned))
    if arguments.each:
        rows = [
            [path.stem, *(f"{error:.2f}%" for error in each[:, 0])]
            for path, each in zip(paths, results, strict=True)
        ]
        print_table("Error on each sequence", ["Sequence", *METHODS], rows)
    if arguments.commands:
        compare_commands(paths, sequences)


if __name__ == "__main__":
    main()
