"""Whether a lesson's text can be typeset, and opening only lessons whose text can."""

import os
from pathlib import Path

from ..picture.lettering import has_bad_maths, missing_letters
from ..scene.lessons.lesson import COURSE, Lesson, Step
from ..scene.lessons.lesson_file import check_step, course_lesson, course_name, read_lesson
from ..scene.lessons.text import paragraphs
from .prose import WORD


def check_typesetting(step: Step) -> None:
    """As `check_step`, and the letters and maths too."""
    check_step(step)
    for paragraph in paragraphs(step.text):
        text = paragraph.filled(lambda quote: "{0}" if quote.in_maths else "$0$")
        if missing := missing_letters(text):
            hint = "; write each backslash twice in the file" * (missing[0] < " ")
            raise ValueError(f"the fonts have no {missing[0]!r}{hint}")
        for word in WORD.findall(text):
            if has_bad_maths(word):
                raise ValueError(
                    rf"the maths in “{word[:60]}” cannot be typeset (\le, \tfrac and matrices are not known)"
                )


def load_lesson(source: str | os.PathLike[str]) -> Lesson:
    """The lesson in a file, or the one of that name in the course."""
    if name := course_name(source):
        return course_lesson(name)
    path = Path(source)
    if not path.suffix and not os.path.exists(path):
        raise ValueError(f"There is no file or lesson called {source}. The lessons are {', '.join(COURSE)}.")
    return read_lesson(path, check_typesetting)
