"""Writing figures and animations, against mplot3d. Both sides start from a solved graph."""

import tempfile
from functools import partial
from pathlib import Path

import conescope
from common import INPUTS, against, best_time, milliseconds, one_thread, print_table, unit_vectors
from matplotlib.animation import FuncAnimation, PillowWriter
from mplot3d_scene import draw

SIDE = 335  # 85 mm at mplot3d's 100 dots an inch
COUNTS = (10, 1_000, 10_000, 100_000)
FRAMES = 20


def compared(ours, theirs, our_path, their_path, runs, target=None):
    our_time, their_time = (best_time(action, 1.0, runs) for action in (ours, theirs))
    our_size, their_size = (path.stat().st_size / 1000 for path in (our_path, their_path))
    return (
        *(milliseconds(their_time), milliseconds(our_time), against(their_time / our_time, target)),
        *(f"{their_size:,.0f}", f"{our_size:,.0f}", against(their_size / our_size, target)),
    )


def sphere(solution, path, **options):
    conescope.render(solution, path, view="sphere", hide="labels", **options)  # mplot3d's has no labels


def their_figure(solution, path):
    draw(solution, SIDE, SIDE).savefig(path, dpi=300)


def their_orbit(solution, path):
    figure = draw(solution, SIDE, SIDE)
    film = FuncAnimation(figure, lambda frame: figure.axes[0].view_init(20, 360 * frame / FRAMES), FRAMES)
    film.save(path, PillowWriter(FRAMES))


def peer_rows(folder, solutions):
    jobs = [(".pdf", count) for count in COUNTS] + [
        (".svg", 1_000),
        (".png", 1_000),
        (".gif", 10),
        (".gif", 1_000),
    ]
    for suffix, count in jobs:
        ours, theirs = folder / f"ours{suffix}", folder / f"theirs{suffix}"
        film = {"width": f"{SIDE}px", "dpi": 100, "seconds": 1, "fps": FRAMES} if suffix == ".gif" else {}
        actions = (
            partial(sphere, solutions[count], ours, **film),
            partial(their_orbit if film else their_figure, solutions[count], theirs),
        )
        runs, target = 1 if film or count > 1_000 else 3, 2 if (suffix, count) == (".pdf", 1_000) else None
        yield suffix[1:].upper(), f"{count:,}", *compared(*actions, ours, theirs, runs, target)


def written(solution, view, path):
    runs = 1 if len(solution.points) > 1_000 else 2
    duration = best_time(lambda: conescope.render(solution, path, view=view, select=0), 0.0, runs)
    return f"{milliseconds(duration)} ms, {path.stat().st_size / 1000:,.0f} kB"


def view_rows(folder, solutions):
    for name, solution in solutions:
        yield name, *(written(solution, view, folder / "ours.pdf") for view in ("sphere", "space", "graph"))


def main():
    with tempfile.TemporaryDirectory() as name, one_thread():
        folder, views = Path(name), ["sphere", "space", "graph"]
        solutions = {count: conescope.solve(unit_vectors(count, 3)) for count in COUNTS}
        header = [
            "format",
            "n",
            "mplot3d, ms",
            "ours, ms",
            "speed-up",
            "mplot3d, kB",
            "ours, kB",
            "smaller by",
        ]
        print_table(f"The sphere figure (a GIF is {FRAMES} frames)", header, peer_rows(folder, solutions))
        by_count = ((f"{count:,}", solution) for count, solution in solutions.items())
        print_table("Our PDFs of unit vectors, with one selected", ["n", *views], view_rows(folder, by_count))
        by_kind = ((kind, conescope.solve(make(1_000, 3))) for kind, make in INPUTS.items())
        print_table(
            "Our PDFs of 1,000 points, with one selected", ["points", *views], view_rows(folder, by_kind)
        )


if __name__ == "__main__":
    main()
