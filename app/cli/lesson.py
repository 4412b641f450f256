"""`conescope lesson NAME [-o handout.pdf]`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..scene.lessons.lesson import COURSE


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "name",
        nargs="?",
        metavar="NAME",
        help=f"{', '.join(COURSE)}, or a lesson file; leave it out for a list",
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="write a PDF with a page for each step"
    )
    where.add_argument("--present", action="store_true", help="open full screen, with large text")


def run(arguments: Namespace) -> None:
    if arguments.name is None:
        if arguments.output or arguments.present:
            raise ValueError(f"Name a lesson: {', '.join(COURSE)}, or a lesson file.")
        for name, title in COURSE.items():
            print(f"{name:<{max(map(len, COURSE))}}  {title}")
    elif arguments.output is None:
        give(arguments.name, arguments.present)
    else:
        from ..export.handout import save_handout
        from ..export.lesson_text import load_lesson
        from .long_runs import progress_bar

        lesson = load_lesson(arguments.name)
        with progress_bar("Drawing") as progress:
            save_handout(lesson, arguments.output, progress)


def give(source: str, presenting: bool = False) -> None:
    """Open a lesson's window, and return when it closes."""
    from ..export.lesson_text import load_lesson
    from ..scene.lessons.lesson_file import course_name
    from ..ui.launch import application, run_until_closed

    lesson = load_lesson(source)
    running = application()
    from ..ui.lesson_window import open_lesson

    name = course_name(source)
    window = open_lesson(lesson, name or Path(source).absolute())
    if presenting:
        window.present.trigger()
    run_until_closed(running)
