import os
import re
import subprocess
import sys
from concurrent.futures import CancelledError
from dataclasses import asdict, replace
from xml.etree import ElementTree

import conescope
import numpy as np
import pytest
from conescope.app.cli import main
from conescope.app.export.figure import encoded, figure_of, with_views
from conescope.app.export.settings import Settings
from conescope.app.scene.document import Scene
from conescope.app.scene.sources import load_preset, load_source, preset_names
from conescope.app.scene.viewpoint import Camera, View
from figure_helpers import DPI, compiled, output_of, rasterised, unlike, words_in
from PIL import Image

MM = 72 / 25.4
SHOWN_BY = {
    View.SPACE: "welcome",
    View.SPHERE: "welcome",
    View.PROJECTION: "linked-rings",
    View.MOTION: "motion",
    View.GRAPH: "welcome",
    View.MATRIX: "welcome",
    View.CLUSTERS: "line-and-plane",
}


def page_size(pdf):
    return tuple(map(float, re.search(rb"size: +([\d.]+) x ([\d.]+)", output_of("pdfinfo", pdf)).groups()))


@pytest.mark.parametrize("view", View)
def test_every_view_is_the_same_vector_art_in_every_format(tmp_path, view):
    pdf, svg, png = files = [tmp_path / f"figure.{suffix}" for suffix in ("pdf", "svg", "png")]
    figure = figure_of(with_views(load_preset(SHOWN_BY[view]), [view]), Settings(dpi=DPI))
    for file in files:
        file.write_bytes(encoded(figure, file.suffix))
    pixels = rasterised(png)
    assert (pixels.min(axis=2) < 200).mean() > 0.005
    printed = rasterised(pdf)
    assert unlike(printed, rasterised(svg)) < 0.005
    assert unlike(printed, pixels) < 0.02  # Agg smooths two lines on one another into a heavier one
    assert len(output_of("pdfimages", "-list", pdf).splitlines()) == 2  # the heading alone
    tags = {element.tag.split("}")[1] for element in ElementTree.parse(svg).iter()}
    assert not tags & {"image", "text", "script", "foreignObject"}


@pytest.mark.parametrize("name", preset_names())
def test_every_preset_makes_a_figure(tmp_path, name):
    conescope.render(name, tmp_path / "figure.png", dpi=40)
    assert rasterised(tmp_path / "figure.png").std() > 3


def test_tikz_compiles_to_the_same_picture(tmp_path):
    options = {"view": "space,sphere,graph", "show": "polytope,far-side", "hide": "labels,axes", "dpi": DPI}
    conescope.render("welcome", tmp_path / "figure.tex", **options)
    conescope.render("welcome", tmp_path / "figure.png", **options)
    pdf = compiled(tmp_path / "figure.tex")
    assert re.search(rb"Pages: +1\n", output_of("pdfinfo", pdf))
    assert page_size(pdf)[0] == pytest.approx(175 * MM, abs=0.02)
    assert unlike(rasterised(pdf), rasterised(tmp_path / "figure.png")) < 0.005


def test_a_tikz_picture_goes_into_a_paper_in_the_paper_s_fonts(tmp_path):
    conescope.render("figure2", tmp_path / "one.tikz", caption="A split")
    conescope.render("figure6", tmp_path / "two.tikz")
    paper = tmp_path / "paper.tex"
    paper.write_text(
        r"\documentclass{article}\usepackage{tikz}\begin{document}"
        r"\input{one.tikz}\par\input{two.tikz}\end{document}"
    )
    assert "A split" in words_in(compiled(paper))
    assert b"CMBX" in output_of("pdffonts", tmp_path / "typeset.pdf")


def test_fonts_are_embedded_and_none_is_type_3(tmp_path):
    conescope.render("figure4", tmp_path / "figure.pdf")
    fonts = output_of("pdffonts", tmp_path / "figure.pdf").decode().splitlines()[2:]
    assert fonts
    assert all("TrueType" in font and font.split()[-5] == "yes" for font in fonts)
    assert "(b) Their cones overlap" in words_in(tmp_path / "figure.pdf")


@pytest.mark.parametrize(
    ("width", "dpi", "pixels"),
    [
        ("85mm", 600, 2008),
        ("one-column", 300, 1004),
        ("two-column", 100, 689),
        ("2in", 150, 300),
        ("333PX", 96, 333),
    ],
)
def test_a_png_has_the_pixels_and_the_dpi_asked_for(tmp_path, width, dpi, pixels):
    conescope.render("figure2", tmp_path / "figure.png", width=width, dpi=dpi)
    with Image.open(tmp_path / "figure.png") as image:
        assert image.width == pixels
        assert image.info["dpi"] == pytest.approx((dpi, dpi), abs=0.02)


@pytest.mark.parametrize("width", [60, 170])
def test_the_page_has_its_size_and_fonts_and_lines_keep_theirs(tmp_path, width):
    options = {
        "width": f"{width}mm",
        "height": "2.5in",
        "font_size": 11,
        "line_width": 1.3,
        "caption": "Text",
    }
    for name in ("figure.pdf", "figure.svg"):
        conescope.render("figure3", tmp_path / name, **options)
    assert page_size(tmp_path / "figure.pdf") == pytest.approx((width * MM, 180), abs=0.01)
    text = output_of("pdftohtml", "-xml", "-stdout", "-zoom", 1, tmp_path / "figure.pdf").decode()
    assert max(map(int, re.findall(r'<fontspec [^>]*size="(\d+)"', text))) == 11
    svg = (tmp_path / "figure.svg").read_text()
    assert f'width="{round(width * MM, 3)}pt"' in svg
    assert "stroke-width: 1.3;" in svg


def test_ink_fills_the_width_and_none_is_cut_off(tmp_path):
    conescope.render("figure1", tmp_path / "figure.png", dpi=150)
    inked = rasterised(tmp_path / "figure.png").min(axis=2) < 200
    assert not inked[[0, -1]].any()
    assert not inked[:, [0, -1]].any()
    assert np.ptp(np.flatnonzero(inked.any(axis=0))) > 0.95 * inked.shape[1]


def test_a_transparent_figure_has_no_background(tmp_path):
    for name in ("figure.png", "figure.svg", "figure.pdf"):
        conescope.render("figure6", tmp_path / name, transparent=True, dpi=50)
    output_of("rsvg-convert", tmp_path / "figure.svg", "-o", tmp_path / "svg.png")
    output_of("pdftocairo", "-png", "-transp", "-singlefile", tmp_path / "figure.pdf", tmp_path / "pdf")
    for name in ("figure.png", "svg.png", "pdf.png"):
        with Image.open(tmp_path / name) as image:
            opacity = np.asarray(image.getchannel("A"))
        assert (opacity[0, 0], opacity.max()) == (0, 255)


def test_another_process_with_other_settings_and_no_qt_writes_the_same_bytes(tmp_path):
    names = [f"figure.{suffix}" for suffix in ("pdf", "svg", "png", "tex")]
    options = {"view": "space,graph", "caption": "Text and $a^2$", "dpi": 90}
    other = tmp_path / "other"
    other.mkdir()
    (other / "matplotlibrc").write_text(
        "font.family: monospace\npdf.fonttype: 3\nsavefig.bbox: tight\ntext.usetex: True\n"
        "font.weight: bold\nfont.style: italic\nmathtext.default: regular\ntext.hinting: none\n"
    )
    script = (
        "import sys, conescope\n"
        f"for name in {names}: conescope.render('figure2', name, **{options}, embed_scene=name[-1] != 'x')\n"
        "assert not {'PySide6', 'OpenGL', 'pyqtgraph'} & set(sys.modules)"
    )
    environment = os.environ | {
        "DISPLAY": "",
        "PYTHONHASHSEED": "7",
        "QT_SCALE_FACTOR": "2",
        "TZ": "Asia/Tokyo",
    }
    subprocess.run([sys.executable, "-c", script], cwd=other, env=environment, check=True)
    for name in names:
        conescope.render("figure2", tmp_path / name, **options, embed_scene=name[-1] != "x")
        assert (tmp_path / name).read_bytes() == (other / name).read_bytes(), name


def test_the_command_does_what_the_library_does(tmp_path, capsys):
    options = "--view sphere --view graph --select 2 --hide holes --azimuth 5 --width 120mm --theme print"
    assert main(["render", "welcome", "-o", str(tmp_path / "command.svg"), *options.split()]) == 0
    notes = conescope.render(
        "welcome",
        tmp_path / "call.svg",
        view=["sphere", "graph"],
        select=2,
        hide="holes",
        azimuth=5,
        width="120mm",
        theme="print",
    )
    assert (tmp_path / "command.svg").read_bytes() == (tmp_path / "call.svg").read_bytes()
    assert "(b) Arrows lead to neighbours" in notes[-1]
    assert capsys.readouterr().err == f"For your caption: {' '.join(notes)}\n"


def test_a_solution_is_drawn_in_the_form_that_it_was_solved_in(tmp_path):
    points = load_preset("welcome").points
    conescope.render(conescope.solve(points, noise=3.0), tmp_path / "noise.svg", embed_scene=True)
    scene = load_source(tmp_path / "noise.svg")
    assert scene.form.noise == 3.0
    conescope.render(scene, tmp_path / "afresh.svg", embed_scene=True)
    assert (tmp_path / "noise.svg").read_bytes() == (tmp_path / "afresh.svg").read_bytes()


@pytest.mark.parametrize("suffix", [".pdf", ".svg", ".png"])
def test_the_scene_is_embedded_only_on_request(tmp_path, suffix):
    scene = with_views(load_preset("figure4"), [View.GRAPH], ["A caption"])
    scene = replace(scene, title="Secret <b> & 100%", points=scene.points * np.pi)
    path = tmp_path / f"figure{suffix}"
    conescope.render(scene, path, dpi=72)
    bare = rasterised(path, 72)
    assert not re.search(rb"Secret|conescope-scene|3\.14159", path.read_bytes())
    with pytest.raises(ValueError, match="holds no scene"):
        load_source(path)
    conescope.render(scene, path, dpi=72, embed_scene=True)
    np.testing.assert_equal(asdict(load_source(path)), asdict(scene))
    assert np.array_equal(rasterised(path, 72), bare)
    with pytest.raises(ValueError, match="would overwrite"):
        conescope.render(path, path)


def test_a_damaged_scene_is_refused(tmp_path):
    path = tmp_path / "figure.svg"
    conescope.render("figure2", path, embed_scene=True)
    path.write_text(re.sub(r"(conescope-scene:.{40}).{8}", r"\1AAAAAAAA", path.read_text()))
    with pytest.raises(ValueError, match="damaged"):
        load_source(path)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("old.jpg", "", "must end in .pdf"),
        ("old.pdf", "--width 85", "needs a number and a unit"),
        ("old.pdf", "--width 90000mm", "not between 10 mm and 2,000 mm"),
        ("old.pdf", "--width 0mm", "not between 10 mm and 2,000 mm"),
        ("old.png", "--width 2000mm --dpi 9600", "past the limit of 150 million"),
        ("old.png", "--dpi nan", "dpi must be"),
        ("old.pdf", "--aspect 0", "aspect must be"),
        ("old.pdf", "--font-size 1000", "font size must be"),
        ("old.pdf", "--width 10mm --font-size 100", "labels do not fit"),
        ("old.pdf", "--width 10mm --view space,sphere,graph", "too narrow"),
        ("old.pdf", "--view projection", "no projection view"),
        ("old.pdf", "--view globe", "no view called 'globe'"),
        ("old.pdf", "--select 32", "Cannot select 32"),
        ("old.pdf", "--caption a --caption b", "2 captions"),
        ("old.pdf", "--caption 漢", "fonts have no '漢'"),
        ("old.tex", "--embed-scene", "Only a PDF, SVG or PNG"),
        ("old.pdf", "--animate orbit", "must end in .gif or .mp4"),
        ("old.gif", "--animate tour", "needs the projection view"),
        ("old.gif", "--seconds 1e9", "2 to 3,000 frames"),
        ("old.gif", "--to 1 2", "3 coordinates"),
        ("old.gif", "--width 5000px --height 300px --seconds 0.1", "4,096 a side"),
    ],
)
@pytest.mark.filterwarnings("ignore:Glyph")
def test_a_failed_export_names_its_cause_and_spares_the_old_file(tmp_path, capsys, name, options, cause):
    (tmp_path / name).write_text("old")
    assert main(["render", "welcome", "-o", str(tmp_path / name), *options.split()]) == 1
    message = capsys.readouterr().err
    assert cause in message
    assert message.count("\n") == 1
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "old")]


@pytest.mark.parametrize("name", ["old.pdf", "old.svg", "old.png"])
def test_cancelling_while_the_file_is_drawn_spares_the_old_one(tmp_path, name):
    def cancel(fraction):
        if 0.5 < fraction < 1:
            raise CancelledError

    (tmp_path / name).write_text("old")
    with pytest.raises(CancelledError):
        conescope.render("welcome", tmp_path / name, progress=cancel)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_figure_of_too_many_things_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("conescope.app.export.figure.MOST_ELEMENTS", 250)
    conescope.render("figure6", tmp_path / "figure.svg")
    with pytest.raises(ValueError, match="past the limit of 250"):
        conescope.render("figure6", tmp_path / "figure.svg", view="sphere,sphere")


def test_an_unwritable_path_is_refused(tmp_path):
    with pytest.raises(ValueError, match="folder does not exist"):
        conescope.render("figure2", tmp_path / "missing" / "figure.pdf")
    (tmp_path / "folder.pdf").mkdir()
    with pytest.raises(ValueError, match="not an ordinary file"):
        conescope.render("figure2", tmp_path / "folder.pdf")


def test_a_drawing_too_large_for_tex_is_refused(tmp_path):
    (tmp_path / "old.tex").write_text("old")
    with pytest.raises(ValueError, match="too large for TeX"):
        conescope.render(np.random.default_rng(0).normal(size=(5000, 3)), tmp_path / "old.tex", view="graph")
    assert (tmp_path / "old.tex").read_text() == "old"


@pytest.mark.parametrize(
    "points",
    [
        [[0, 0]],
        [[1, 2, 3]],
        [[1.0], [2.0]],
        [[1, 0, 0], [1, 0, 0], [0, 0, 0]],
        1e150 * np.eye(4),
        1e-150 * np.eye(2),
    ],
)
def test_degenerate_points_make_a_figure_of_every_view(tmp_path, points):
    scene = replace(Scene.of(np.array(points, dtype=float)), selection=(0,))
    conescope.render(scene, tmp_path / "figure.svg", view=scene.possible_views)
    assert not re.search(r"\b(nan|inf)\b", (tmp_path / "figure.svg").read_text())


def test_a_zoomed_view_stays_inside_its_panel(tmp_path):
    scene = load_preset("welcome").with_camera(View.SPHERE, Camera(radius=0.3))
    conescope.render(scene, tmp_path / "figure.pdf", view="sphere,sphere", width="209pt")
    inked = (rasterised(tmp_path / "figure.pdf", 72).min(axis=2) < 250)[:100].any(axis=0)
    assert np.flatnonzero(~inked[:209]).tolist() == list(range(100, 109))
