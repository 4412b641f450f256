"""The examples in the docs run, with no display, and their links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import conescope
import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUN_COMMAND = """
import shlex
from conescope.app.cli import main
assert main(shlex.split({line!r}, comments=True)[1:]) == 0, {line!r}
"""


def examples(page):
    """The page's Python blocks and conescope commands, in order, as one program."""
    parts = []
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.M | re.S):
        if language == "python":
            parts.append(code)
        elif language == "sh":
            lines = code.replace("\\\n", " ").splitlines()
            parts += [RUN_COMMAND.format(line=line) for line in lines if line.startswith("conescope ")]
    return "\n".join(parts)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    command = [sys.executable, "-c", examples(page)]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert heading in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]


def test_every_public_name_exists_and_is_listed():
    listed = (ROOT / "docs" / "python.md").read_text()
    assert [
        name for name in conescope.__all__ if f"`{name}`" not in listed or not getattr(conescope, name)
    ] == []
