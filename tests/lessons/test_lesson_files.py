"""Lesson files, the command line and handouts."""

import copy
import json
import random
import re
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
from conescope.app.cli import main
from conescope.app.export.handout import save_handout
from conescope.app.export.lesson_text import load_lesson
from conescope.app.picture.compose import compose
from conescope.app.picture.theme import LIGHT
from conescope.app.scene.document import Scene
from conescope.app.scene.lessons.lesson import COURSE, Lesson, Step, unstaged
from conescope.app.scene.lessons.lesson_file import course_lesson, decode_lesson, encode_lesson, read_lesson
from conescope.app.scene.lessons.situation import Situation
from conescope.app.scene.lessons.text import Tone, read
from conescope.app.scene.sources import load_preset, preset_names
from conescope.app.scene.study import studied
from conescope.solver.validation import LimitExceeded

KEPT = Path(__file__).parents[1] / "cases" / "version1.lesson"


def written(tmp_path, **changes):
    """The kept lesson, with changes to its second step."""
    file = json.loads(KEPT.read_text(encoding="utf-8"))
    file["steps"][1] |= changes
    (tmp_path / "my.lesson").write_text(json.dumps(file))
    return tmp_path / "my.lesson"


def pages(path):
    return len(re.findall(rb"/Type /Page\b", path.read_bytes()))


def test_a_version_1_lesson_still_opens():
    first, second, third = load_lesson(KEPT).steps
    assert first.scene.points.tolist() == second.scene.points.tolist() == [[1, 1], [2, 0], [0, 4], [-1, 2]]
    assert (second.drawings, second.shown, second.scene.views) == (("left-walk x1",), 2, ("sphere",))
    assert third.scene.points.shape == (48, 4)
    text = read(first.text, Situation(first.staged(), studied(first.scene)))
    assert [(passage.tone, passage.text) for passage in text] == [
        (Tone.PLAIN, r"$\mathbf{x}_{1}$ costs 0.750, or \$1 at most: $\beta={1.33}$."),
        (Tone.STATEMENT, "There is 1 component."),
        (Tone.TASK, "Drag it outwards."),
    ]


def test_saving_loses_nothing():
    presets = tuple(Step(name, "a\n\nb", unstaged(load_preset(name))) for name in preset_names())
    for lesson in (*map(course_lesson, COURSE), Lesson("Presets", presets)):
        again = decode_lesson(encode_lesson(lesson).decode())
        assert again.title == lesson.title
        for ours, theirs in zip(lesson.steps, again.steps, strict=True):
            assert (ours.title, ours.text, ours.drawings) == (theirs.title, theirs.text, theirs.drawings)
            assert ours.shown == theirs.shown
            np.testing.assert_equal(asdict(ours.scene), asdict(theirs.scene))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"text": ["[[coost x1]]"]}, "no value called “coost”"),
        ({"text": ["[[cost]]"]}, "must be written as “cost POINT”"),
        ({"text": ["[[claim tidy x1]]"]}, "no claim called “tidy”"),
        ({"text": ["[[x9]]"]}, "names x9, but the number of points in its scene is 4"),
        ({"text": ["[[cost x1]"]}, "has no ]] to close it"),
        ({"text": ["$a"]}, "a $ is not closed"),
        ({"text": [r"$\nonsense$ and $a$"]}, "cannot be typeset"),
        ({"text": ["$\beta$"]}, "write each backslash twice"),
        ({"text": ["$[[components]]$"]}, "in words"),
        ({"text": ["word " * 1000]}, "more than 4,000 characters"),
        ({"drawings": ["growth x1"]}, "cannot be drawn for points in 2D"),
        ({"drawings": ["unicorn"]}, "no drawing called “unicorn”"),
        ({"shown": 0}, "$.shown"),
        ({"txt": []}, "unknown field `txt`"),
        ({"scene": {"pionts": []}}, "no field called “pionts”"),
        ({"scene": {"points": [[1, 2], [3]]}}, "not all of one length"),
        ({"scene": {"points": [1, 2]}}, "a list of lists"),
        ({"scene": {"selection": [8]}}, "names a point that does not exist"),
        ({"scene": {"style": {"layers": ["fog"]}}}, "fog"),
    ],
)
def test_a_broken_lesson_names_the_step_and_the_cause(tmp_path, changes, cause):
    with pytest.raises(ValueError, match=r"my\.lesson: in step 2 \(“A walk”\), ") as caught:
        load_lesson(written(tmp_path, **changes))
    assert cause in str(caught.value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{\n"title": "\\alpha"}', r"line 2.*backslash twice"),
        (b"{}", "not a conescope lesson"),
        (b'{"format": "conescope-lesson", "version": 2}', "needs a newer conescope"),
        (b'{"format": "conescope-lesson", "version": 1}', "from 1 to 500 steps"),
        (b"\xff\xfe", "utf-8"),
        (b"[" * 100_000, "not a valid lesson"),
    ],
    ids=range(6),
)
def test_a_file_that_is_no_lesson_is_refused(tmp_path, content, cause):
    (tmp_path / "my.lesson").write_bytes(content)
    with pytest.raises(ValueError, match=cause):
        load_lesson(tmp_path / "my.lesson")


def test_a_small_file_cannot_ask_for_a_huge_lesson():
    steps = [{"title": "", "scene": {"construction": {"m": 9, "delta": 0.1, "d": 12}}}] * 500
    with pytest.raises(ValueError, match="coordinates in all"):
        decode_lesson(json.dumps({"format": "conescope-lesson", "version": 1, "steps": steps}))


def test_a_lesson_saved_on_windows_is_the_same(tmp_path):
    (tmp_path / "MY.LESSON").write_bytes(b"\xef\xbb\xbf" + KEPT.read_bytes().replace(b"\n", b"\r\n"))
    assert encode_lesson(load_lesson(tmp_path / "MY.LESSON")) == encode_lesson(load_lesson(KEPT))


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def test_damaged_lessons_are_refused_or_play(tmp_path):
    rng, original = random.Random(1), json.loads(KEPT.read_text(encoding="utf-8"))
    junk = [
        None,
        True,
        -1,
        0,
        3,
        2**70,
        1e308,
        1e-320,
        "",
        "x1",
        "[[",
        "$",
        "[[hole-area]]",
        [],
        [[]],
        {},
        [[0, 0]],
    ]
    outcomes = []
    for _ in range(500):
        file = copy.deepcopy(original)
        for _ in range(rng.randint(1, 2)):
            node, key = rng.choice(list(places(file)))
            if rng.random() < 0.25:
                del node[key]
            else:
                node[key] = copy.deepcopy(rng.choice(junk))
        content = bytearray(json.dumps(file).encode())
        if rng.random() < 0.2:
            content[rng.randrange(len(content))] = rng.randrange(256)
        (tmp_path / "my.lesson").write_bytes(content)
        try:
            lesson = read_lesson(tmp_path / "my.lesson")
        except ValueError as error:
            outcomes.append(str(error).startswith("Cannot open") and "refused")
            continue
        for step in lesson.steps[:2]:
            scene = step.staged()
            with suppress(LimitExceeded):
                read(step.text, Situation(scene, compose(scene, studied(scene), LIGHT).study))
        outcomes.append("played")
    assert set(outcomes) == {"refused", "played"}


def test_a_handout_has_a_vector_page_for_each_step_and_needs_no_display(tmp_path):
    script = (
        "import sys; from conescope.app.cli import main\n"
        "sys.exit(main(['lesson', 'circle', '-o', 'out.pdf']) or 'PySide6' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert pages(tmp_path / "out.pdf") == len(course_lesson("circle").steps)
    assert b"/Subtype /Image" not in (tmp_path / "out.pdf").read_bytes()


def test_a_handout_takes_long_texts_empty_scenes_and_dollars_in_titles(tmp_path):
    step = load_lesson(KEPT).steps[0]
    empty = Scene.of(np.empty((0, 2)))
    steps = (replace(step, title=r"$\nonsense$", text="word\n\n" * 600), Step("Nothing", "[[n]]", empty))
    save_handout(Lesson("$5 or $6", steps), tmp_path / "out.pdf")
    assert pages(tmp_path / "out.pdf") == 2


def test_the_command_lists_the_lessons_and_explains_mistakes(tmp_path, capsys):
    assert main(["lesson"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == list(COURSE)
    for words, cause in (
        (["theorem7"], "The lessons are ssc, theorem5"),
        (["ssc", "-o", str(tmp_path / "out.png")], "must end in .pdf"),
        (["ssc", "-o", str(tmp_path / "no" / "out.pdf")], "folder does not exist"),
        ([str(written(tmp_path, text="$")), "-o", str(tmp_path / "out.pdf")], "in step 2"),
    ):
        assert main(["lesson", *words]) == 1
        assert cause in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["my.lesson"]
