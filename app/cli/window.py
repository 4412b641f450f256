"""`conescope [SOURCE]`"""

from argparse import Action, ArgumentParser, Namespace
from typing import Any

from ..scene.lessons.lesson import LESSON_SUFFIX
from .lesson import give
from .source import add_source_arguments, reading_options


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print(f"conescope {version('conescope')}")
        parser.exit()


def add_arguments(parser: ArgumentParser) -> None:
    add_source_arguments(parser, optional=True)
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version")


def run(arguments: Namespace) -> None:
    from ..ui.launch import show

    if str(arguments.source).lower().endswith(LESSON_SUFFIX):
        give(arguments.source)
        return
    show(arguments.source, **reading_options(arguments))
