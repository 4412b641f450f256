"""SOURCE, and the options that say how to read it, for every command that takes one."""

import shlex
import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import fields
from typing import Any

from ..scene.document import Scene
from ..scene.sources import open_source
from ..scene.tables.reading import COLUMNS, NO_LABELS, ROWS, AmbiguousFile, Reading
from . import SOURCE_HELP


def add_source_arguments(parser: ArgumentParser, optional: bool = False) -> None:
    parser.add_argument("source", nargs="?" if optional else None, metavar="SOURCE", help=SOURCE_HELP)
    add = parser.add_argument_group(
        "reading a points file",
        "A PART is a column's name or number, or a row such as 'row 9'. Both count as in messages.",
    ).add_argument
    add("--points-in", choices=(ROWS, COLUMNS), help="default: from the header, the labels or the shape")
    add("--transpose", dest="points_in", action="store_const", const=COLUMNS, help="--points-in columns")
    add("--variable", "--sheet", metavar="NAME", help="the variable or sheet that holds the points")
    add("--labels", metavar="NAME", help=f"the variable, column or row of true labels, or {NO_LABELS}")
    add("--keep", action="append", default=[], metavar="PART", help="take it as part of the points")
    add("--skip", action="append", default=[], metavar="PART", help="leave it out")
    add("--header", action=BooleanOptionalAction, help="whether a first row of numbers names the columns")
    add("--decimal-comma", action="store_true", help="1,234 is less than 2")


def reading_options(arguments: Namespace) -> dict[str, Any]:
    return {each.name: getattr(arguments, each.name) for each in fields(Reading)}


def other_options(arguments: Namespace) -> dict[str, Any]:
    """The arguments that are not about SOURCE."""
    ours = {"source", *reading_options(arguments)}
    return {name: value for name, value in vars(arguments).items() if name not in ours}


def scene_from(arguments: Namespace) -> Scene:
    """Says on standard error how a points file was read: on a terminal, and anywhere if that took a guess."""
    try:
        scene, data = open_source(arguments.source, Reading(**reading_options(arguments)))
    except AmbiguousFile as error:
        raise ValueError(error.worded(_option)) from error
    if data and (data.guessed or sys.stderr.isatty()):
        other = f" For the other way, give --points-in {ROWS if data.points_in == COLUMNS else COLUMNS}."
        print(f"Read {data}{other * data.guessed}", file=sys.stderr)
    return scene


def _option(name: str, value: Any) -> str:
    flag = name.replace("_", "-")
    if isinstance(value, bool):
        return f"--{flag}" if value else f"--no-{flag}"
    values = value if isinstance(value, tuple) else (value,)
    return " ".join(f"--{flag} {shlex.quote(each)}" for each in values)
