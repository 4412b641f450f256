import random
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import conescope
import numpy as np
import pytest
from conescope.app.export import tikz, writers
from conescope.app.export.figure import figure_of, with_views
from conescope.app.export.marks import Layer, Page, Text
from conescope.app.export.prose import paragraph
from conescope.app.export.settings import Settings
from conescope.app.picture.lettering import has_bad_maths, typeset
from conescope.app.picture.theme import LIGHT
from conescope.app.scene.document import Scene
from conescope.app.scene.sources import load_preset
from conescope.app.scene.style import Layer as Shown
from conescope.app.scene.style import Look
from conescope.app.scene.viewpoint import View
from figure_helpers import compiled, output_of, rasterised, unlike, words_in

BLACK = (0.0, 0.0, 0.0, 1.0)
HOSTILE = ["<b>bold</b>", "R&D", "100%", "a_b", r"$\input{x}$", r"\input{x}", "}]]>^^5cinput{x}"]


def labelled(texts):
    scene = load_preset("figure3")
    return replace(
        scene, style=replace(scene.style, points=dict(enumerate(Look(label=text) for text in texts)))
    )


def texts_of(scene, **settings):
    layers = figure_of(scene, Settings(**settings)).page.layers
    return [mark for layer in layers for mark in layer.marks if isinstance(mark, Text)]


def test_labels_and_captions_stay_text_in_pdf_and_svg(tmp_path):
    for name in ("figure.pdf", "figure.svg"):
        conescope.render(labelled(HOSTILE), tmp_path / name, width="150mm", caption="(<i>) \\ &amp; )")
    words = words_in(tmp_path / "figure.pdf")
    assert all(text in words for text in [*HOSTILE, "(<i>) \\ &amp; )"])
    tags = {element.tag.split("}")[-1] for element in ElementTree.parse(tmp_path / "figure.svg").iter()}
    assert not tags & {"b", "i"}
    assert unlike(rasterised(tmp_path / "figure.svg"), rasterised(tmp_path / "figure.pdf")) < 0.002


def test_labels_never_run_as_tex(tmp_path):
    (tmp_path / "x.tex").write_text("SECRET")
    conescope.render(labelled(HOSTILE), tmp_path / "figure.tex", width="150mm", caption=r"\end{document}")
    source = (tmp_path / "figure.tex").read_text()
    assert "input" not in source
    assert source.count(r"\end{document}") == 1
    words = words_in(compiled(tmp_path / "figure.tex"))
    assert "SECRET" not in words
    assert all(text in words.replace(" ", "") for text in ("<b>bold</b>", "R&D", "100%"))


def test_any_jumble_of_signs_compiles(tmp_path):
    pieces = [
        *"$$$$_^{}\\%&#~<>|-'`\"[]() ax12",
        r"\$",
        r"\alpha",
        r"\mathbf{x}",
        r"\sqrt{2}",
        r"\par",
        "_{i}",
        "₁",
    ]
    generator = random.Random(0)
    texts = ["".join(generator.choices(pieces, k=generator.randint(1, 5))) for _ in range(160)]
    texts += [f"${text}$" for text in texts]
    marks = [Text(text, 10, 10, 8, BLACK) for text in texts]
    native = [mark for mark in marks if tikz.tex_of(mark) is not None]
    assert len(native) > 40
    (tmp_path / "figure.tex").write_text(tikz.document(Page(100, 30, [Layer([*native, *marks[:30]])])))
    assert b"Pages:           1\n" in output_of("pdfinfo", compiled(tmp_path / "figure.tex"))


@pytest.mark.parametrize(
    ("text", "runs"),
    [
        (r"$\mathbf{x}_i$", [(r"$\mathbf{x}_i$", True)]),
        (r"☃ and $\alpha$", [("☃ and ", False), (r"$\alpha$", True)]),
        ("x₁₂, xᵢ", [("x", False), ("$_{12}$", True), (", x", False), ("$_{i}$", True)]),
        (r"costs \$5 or \$6", [("costs $5 or $6", False)]),
        (r"$a$, $\nosuch$", [("$a$", True), (", ", False), (r"$\nosuch$", False)]),
        ("$x₁$", [("$x₁$", False)]),
        (r"$\widehat{\hspace{999999}}$", [(r"$\widehat{\hspace{999999}}$", False)]),
        (r"$\hspace{99999}x$", [(r"$\hspace{99999}x$", False)]),
        ("$" + "{" * 90 + "x" + "}" * 90 + "$", None),
    ],
)
def test_maths_is_set_where_it_can_be_and_shown_as_typed_where_not(text, runs, caplog):
    runs = runs or [(text, False)]
    assert [run[:2] for run in typeset(text).runs] == runs
    assert has_bad_maths(text) == any(words.startswith("$") and not maths for words, maths in runs)
    assert not caplog.records  # matplotlib only logs a letter that it replaces


def test_real_text_lies_where_its_outlines_do(tmp_path):
    texts = [r"$\mathbf{x}_{128}$", r"Words, $\sqrt{2}/2 - \Delta$ and x₁ $a$ $b$", r"−$\alpha$ \$5"]
    page = Page(300, 90, [Layer([Text(text, 5, 25 * row, 16, BLACK) for row, text in enumerate(texts, 1)])])
    (tmp_path / "text.pdf").write_bytes(writers.pdf([page]))
    (tmp_path / "text.png").write_bytes(writers.png(page, 432))
    assert unlike(rasterised(tmp_path / "text.pdf", 432), rasterised(tmp_path / "text.png")) < 0.005


@pytest.mark.parametrize("view", [View.SPACE, View.SPHERE, View.GRAPH])
@pytest.mark.parametrize("seed", range(2))
def test_labels_keep_clear_of_each_other(view, seed):
    scene = replace(Scene.of(np.random.default_rng(seed).normal(size=(50, 3))), selection=(0,))
    boxes = []
    for text in texts_of(with_views(scene, [view])):
        outlines = text.outlines()
        inked = outlines.vertices[outlines.codes != 79]
        boxes.append((inked.min(axis=0), inked.max(axis=0)))
    assert len(boxes) > 25
    assert not any((a[0] < b[1]).all() and (b[0] < a[1]).all() for a, b in combinations(boxes, 2))


def test_points_and_components_have_colours_and_layers_of_their_own():
    scene = load_preset("figure2")  # x₁ with x₄, and x₂ with x₃
    style = replace(
        scene.style,
        layers=frozenset({Shown.LABELS}),
        components={0: Look(colour="#ff0000", layers={Shown.LABELS: False})},
        points={3: Look(colour="#00ff00", layers={Shown.LABELS: True}, label="own")},
    )
    scene = replace(scene, style=style, selection=())
    assert {text.text for text in texts_of(scene)} == {"own", r"$\mathbf{x}_{2}$", r"$\mathbf{x}_{3}$"}
    marks = figure_of(scene, Settings()).page.layers[0].marks
    counts = {mark.fill: len(mark.centres) for mark in marks if hasattr(mark, "centres")}
    assert (counts.pop((1, 0, 0, 1)), counts.pop((0, 1, 0, 1)), *counts.values()) == (1, 1, 2)


def test_panels_are_lettered_in_reading_order():
    scene = with_views(load_preset("figure6"), [View.SPHERE] * 4, ["One", "Two"])
    a, b, c, d = texts_of(scene)
    assert [text.text for text in (a, b, c, d)] == ["(a) One", "(b) Two", "(c)", "(d)"]
    assert a.baseline == b.baseline < c.baseline == d.baseline
    assert max(a.left, c.left) < min(b.left, d.left)
    assert len({text.baseline for text in texts_of(scene, columns=4)}) == 1


def test_a_paragraph_keeps_its_words_and_its_column():
    text = r"The cone of $\mathbf{x}_1 + \mathbf{x}_2$ overlaps another just when one point uses the other."
    layer, _ = paragraph(text, 10, 0, 90, 9, LIGHT.ink)
    assert len(layer.marks) > 3
    assert " ".join(line.text for line in layer.marks) == text
    assert all(line.left + line.size * line.lettering.high[0] <= 100.001 for line in layer.marks)
