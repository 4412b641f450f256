"""`conescope render SOURCE -o FILE`"""

import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from functools import partial

from ..export.animation import ANIMATION_DPI
from ..export.depth import Hidden
from ..export.figure import for_caption
from ..export.library import render
from ..export.motions import DEFAULT_FPS, DEFAULT_SECONDS, Motion
from ..export.settings import COLUMNS, DEFAULT_DPI
from ..picture.theme import FIGURE_THEMES
from ..scene.method import first_look
from ..scene.sources import holds_points, spare_source
from ..scene.style import Layer
from ..scene.viewpoint import View
from .long_runs import progress_bar
from .source import add_source_arguments, other_options, scene_from


def add_arguments(parser: ArgumentParser) -> None:
    add_source_arguments(parser)
    parser.add_argument(
        "-o",
        "--output",
        dest="path",
        required=True,
        metavar="FILE",
        help=".pdf, .svg, .png, .tex (a TikZ document) or .tikz (to \\input); .gif or .mp4",
    )
    add = partial(parser.add_argument_group("what to draw").add_argument, default=SUPPRESS)
    add("--like", metavar="SCENE", help="take panels, cameras and looks from a scene, or a figure with one")
    add("--view", action="append", help=f"{', '.join(View)}; several, with commas, are panels (a), (b), …")
    add("--caption", action="append", metavar="TEXT", help="for each panel in turn")
    add("--select", nargs="*", type=int, metavar="I", help="points, counted from 0; n + i is −xᵢ")
    add("--show", nargs="+", action="extend", metavar="LAYER", help=", ".join(Layer))
    add("--hide", nargs="+", action="extend", metavar="LAYER")
    add("--azimuth", type=float, metavar="DEGREES")
    add("--elevation", type=float, metavar="DEGREES")

    add = partial(parser.add_argument_group("size and look").add_argument, default=SUPPRESS)
    presets = ", ".join(f"{name} ({size})" for name, size in COLUMNS.items())
    add("--width", help=f"such as 85mm, 3.3in or 2000px; or {presets}")
    add("--height", help="default: what the pictures need")
    add("--aspect", type=float, help="height over width, of a picture that is zoomed in (default: 1)")
    add("--dpi", type=float, help=f"default: {DEFAULT_DPI:g}, and {ANIMATION_DPI:g} for an animation")
    add("--columns", type=int, help="panels in a row")
    for size in ("--font-size", "--line-width", "--point-size"):
        add(size, type=float, metavar="PT")
    add("--theme", help=f"{', '.join(FIGURE_THEMES)}; print stays readable in greyscale")
    add(
        "--hidden", help=f"lines behind a face or the sphere: {', '.join(Hidden)} (default: as on the screen)"
    )
    add("--transparent", action="store_true", help="leave out the background")
    add("--no-notes", dest="notes", action="store_false", help="print the notes here, not under the figure")
    add(
        "--embed-scene", action="store_true", help="let the file open as the live scene; publishes the points"
    )

    add = partial(parser.add_argument_group("animations").add_argument, default=SUPPRESS)
    add("--animate", metavar="MOTION", help=f"{', '.join(Motion)} (default: {Motion.ORBIT})")
    add("--seconds", type=float, help=f"default: {DEFAULT_SECONDS:g}")
    add("--fps", type=float, help=f"frames a second (default: {DEFAULT_FPS:g})")
    add("--delta", type=float, nargs=2, metavar=("FROM", "TO"), help="the range of the sweep of δ")
    add("--to", type=float, nargs="+", metavar="X", help="the places that a drag takes the selected point to")


def run(arguments: Namespace) -> None:
    if "embed_scene" not in arguments:
        spare_source(arguments.source, arguments.path, "figure")
    scene = scene_from(arguments)
    if holds_points(arguments.source) and "like" not in arguments:
        scene = first_look(scene)
    with progress_bar("Drawing") as progress:
        notes = render(scene, **other_options(arguments), progress=progress)
    if notes:
        print(for_caption(notes), file=sys.stderr)
