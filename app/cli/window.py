"""`conescope [SOURCE]`"""

from argparse import Action, ArgumentParser, Namespace
from typing import Any

from ..ui.preflight import WindowUnavailable
from . import SOURCE_HELP


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print(f"conescope {version('conescope')}")
        parser.exit()


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", nargs="?", metavar="SOURCE", help=f"{SOURCE_HELP}, to open in the window")
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version")


def run(arguments: Namespace) -> None:
    from ..ui.launch import show

    try:
        show(arguments.source)
    except WindowUnavailable as error:
        raise ValueError(str(error)) from error
