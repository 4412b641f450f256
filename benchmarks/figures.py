"""Writing figures, against mplot3d. Both sides start from a solved graph."""

import tempfile
from pathlib import Path

import conescope
from common import INPUTS, against, best_time, milliseconds, one_thread, print_table, unit_vectors
from mplot3d_scene import draw

SIDE = 335  # 85 mm at mplot3d's 100 dots an inch


def peer_rows(folder):
    for count in (50, 1_000, 10_000):
        solution = conescope.solve(unit_vectors(count, 3))
        ours, theirs = folder / "ours.pdf", folder / "theirs.pdf"
        # mplot3d's scene has no labels.
        our_time = best_time(lambda: conescope.render(solution, ours, view="sphere", hide="labels"), 1.0, 3)  # noqa: B023
        their_time = best_time(lambda: draw(solution, SIDE, SIDE).savefig(theirs), 1.0, 3)  # noqa: B023
        our_size, their_size = (path.stat().st_size / 1000 for path in (ours, theirs))
        target = 2 if count == 1_000 else None
        yield (
            f"{count:,}",
            *(milliseconds(their_time), milliseconds(our_time), against(their_time / our_time, target)),
            *(f"{their_size:,.0f}", f"{our_size:,.0f}", against(their_size / our_size, target)),
        )


def written(solution, view, path):
    duration = best_time(lambda: conescope.render(solution, path, view=view, select=0), 0.0, 2)
    return f"{milliseconds(duration)} ms, {path.stat().st_size / 1000:,.0f} kB"


def input_rows(folder):
    for name, make in INPUTS.items():
        solution = conescope.solve(make(1_000, 3))
        yield name, *(written(solution, view, folder / "ours.pdf") for view in ("sphere", "space", "graph"))


def main():
    with tempfile.TemporaryDirectory() as name, one_thread():
        header = ["n", "mplot3d, ms", "ours, ms", "speed-up", "mplot3d, kB", "ours, kB", "smaller by"]
        print_table("The sphere figure as a PDF", header, peer_rows(Path(name)))
        print_table(
            "Our PDFs of 1,000 points", ["points", "sphere", "space", "graph"], input_rows(Path(name))
        )


if __name__ == "__main__":
    main()
