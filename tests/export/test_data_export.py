import csv
import json
from dataclasses import replace
from xml.etree import ElementTree

import conescope
import numpy as np
import pytest
from conescope.app.cli import main
from conescope.app.export import data as exporter
from conescope.app.export.data import export, points_text, write_data
from conescope.app.scene.document import Scene
from conescope.app.scene.points_file import Contents
from conescope.app.scene.tables.labels import as_labels, as_names
from conescope.app.scene.tables.reading import Reading
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.io import loadmat
from scipy.sparse import load_npz

RNG = np.random.default_rng(0)
POINTS = np.vstack([RNG.normal(size=(6, 2)) @ RNG.normal(size=(2, 5)) for _ in range(2)])
TRUTH = np.repeat([1, 2], 6)
NAMES = ["=1+1", "+x", "-2", "@a", '<b>&"', "Größe", "a,b", "Total", "# c", "007", "{0}", "'=q"]
SOLUTION = conescope.solve(POINTS)
MATRIX = SOLUTION.coefficients.toarray()

_PIECES = [*"a1.,;|\t '\"#%=-−/é😀", "x", "nan", "Sum", " # a", "1;2;", "0,5"]
words = st.lists(st.sampled_from(_PIECES), max_size=5).map("".join)


@st.composite
def scenes(draw):
    elements = st.floats(-1e200, 1e200) | st.integers(-1, 3).map(float)
    points = draw(arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=7), elements=elements))
    count, dimension = points.shape
    each = {"min_size": count, "max_size": count}
    names = as_names(draw(st.just([]) | st.lists(words, **each)))
    scene = Scene(points=points, dimension=dimension, names=names if any(names) else ())
    classes = st.lists(words, **each) | st.lists(st.sampled_from(["", "0", "1", "7"]), **each)
    if labels := as_labels(as_names(draw(st.just([]) | classes))):
        scene = replace(scene, truth=labels[0], classes=labels[1])
    return replace(scene, trajectories=dimension in (4, 6) and draw(st.booleans()))


def assert_same(data, scene):
    read, rows = data.scene(), range(len(scene.points))
    assert read.points.shape == scene.points.shape
    assert read.points.tobytes() == scene.points.tobytes()
    assert (read.names, read.trajectories, data.guessed) == (scene.names, scene.trajectories, False)
    assert list(map(read.class_of, rows)) == list(map(scene.class_of, rows))


@pytest.mark.parametrize(("suffix", "examples"), [(".csv", 120), (".npz", 40), (".mat", 20)])
def test_points_read_back_exactly(suffix, examples, tmp_path, monkeypatch):
    monkeypatch.setattr("threading.active_count", lambda: 1)  # lets the MAT reader fork

    @settings(max_examples=examples, derandomize=True, deadline=None, database=None)
    @given(scenes())
    def check(scene):
        write_data(tmp_path / f"a{suffix}", scene)
        assert_same(conescope.read_data(tmp_path / f"a{suffix}"), scene)
        assert_same(Contents.of_text(points_text(scene)).read(Reading()), scene)

    check()


@pytest.mark.parametrize("name", ["a.npz", "a.mat", "a-points.csv"])
@pytest.mark.parametrize("truth", [None, TRUTH])
def test_computed_labels_never_come_back_as_the_truth(name, truth, tmp_path):
    export(conescope.cluster(POINTS, 2), tmp_path / name, truth=truth)
    data = conescope.read_data(tmp_path / name)
    np.testing.assert_array_equal(data.points, POINTS)
    np.testing.assert_array_equal(data.truth, truth)


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_csv_tables_hold_the_graph(tmp_path, monkeypatch):
    monkeypatch.setattr(exporter, "_BLOCK_CELLS", 30)
    for name in ("graph", "coefficients", "labels"):
        export(SOLUTION, tmp_path / f"{name}.csv", truth=TRUTH)
    found = np.zeros_like(MATRIX)
    for edge in table(tmp_path / "graph.csv"):
        found[int(edge["source"]), int(edge["target"])] = float(edge["coefficient"])
    np.testing.assert_allclose(found @ POINTS, POINTS, atol=1e-12)
    np.testing.assert_array_equal(found, MATRIX)
    np.testing.assert_array_equal(np.loadtxt(tmp_path / "coefficients.csv", delimiter=","), MATRIX)
    assert table(tmp_path / "labels.csv")[7] == {
        "point": "7",
        "component": "1",
        "status": "ok",
        "true_label": "2",
    }


@pytest.mark.parametrize("name", ["points", "edges", "labels"])
def test_no_name_becomes_a_formula(name, tmp_path):
    export(SOLUTION, tmp_path / "a.csv", table=name, names=NAMES, truth=NAMES)
    rows = table(tmp_path / "a.csv")
    texts = {row[key] for row in rows for key in row if "name" in key or key == "true_label"}
    assert {"'=1+1", "'@a", "Größe", "a,b", '<b>&"'} <= texts
    assert not any(text.startswith(("=", "+", "-", "@")) for text in texts)


def test_npz_and_mat_hold_everything(tmp_path):
    export(SOLUTION, tmp_path / "a.npz", names=NAMES)
    export(SOLUTION, tmp_path / "a.MAT", names=NAMES)
    npz, mat = np.load(tmp_path / "a.npz"), loadmat(tmp_path / "a.MAT", simplify_cells=True)
    np.testing.assert_array_equal(load_npz(tmp_path / "a.npz").toarray(), MATRIX)
    np.testing.assert_array_equal(mat["coefficients"].toarray(), MATRIX)
    for found, first in ((npz, 0), (mat, 1)):
        np.testing.assert_array_equal(found["edges"] - first, np.argwhere(MATRIX))
        np.testing.assert_array_equal(found["weights"], MATRIX[MATRIX != 0])
        np.testing.assert_array_equal(found["labels"], TRUTH - 1)
        assert list(found["names"]) == NAMES


def test_graphml_keeps_names_as_text(tmp_path):
    export(SOLUTION, tmp_path / "a.graphml", names=[*NAMES[:-1], "a\x01b"])
    root = ElementTree.parse(tmp_path / "a.graphml").getroot()
    nodes, edges = (
        [
            each.attrib | {data.get("key"): data.text for data in each}
            for each in root.findall(f".//{{*}}{tag}")
        ]
        for tag in ("node", "edge")
    )
    assert [node["name"] for node in nodes] == [*NAMES[:-1], "a b"]
    assert [[float(node[f"x{axis}"]) for axis in range(1, 6)] for node in nodes] == POINTS.tolist()
    assert [[int(edge["source"]), int(edge["target"])] for edge in edges] == np.argwhere(MATRIX).tolist()
    assert [float(edge["coefficient"]) for edge in edges] == MATRIX[MATRIX != 0].tolist()
    declared = {key.get("id") for key in root.findall("{*}key")}
    assert declared == {*nodes[0], *edges[0]} - {"id", "source", "target"}


@pytest.mark.parametrize(
    ("source", "name", "options", "message"),
    [
        (SOLUTION, "a.xyz", {}, "must end in"),
        (SOLUTION, "a.csv", {"table": "cones"}, "no table called"),
        (SOLUTION, "a.npz", {"table": "edges"}, "Only a CSV"),
        (SOLUTION, "a.csv", {"names": ["a"]}, "12 points needs a name"),
        (SOLUTION, "a.csv", {"truth": TRUTH / 4}, "whole numbers or words"),
        (SOLUTION, "a.csv", {"table": "coefficients"}, "limited to 10 points"),
        (POINTS, "a.csv", {"table": "edges"}, "not been solved"),
        (POINTS, "a.graphml", {}, "not been solved"),
    ],
)
def test_a_refused_export_leaves_the_old_file(source, name, options, message, tmp_path, monkeypatch):
    monkeypatch.setattr(exporter, "MOST_DENSE_POINTS", 10)
    (tmp_path / name).write_text("old")
    with pytest.raises(ValueError, match=message):
        export(source, tmp_path / name, **options)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_the_commands_export(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    export(POINTS, "in.csv", names=NAMES, truth=TRUTH)
    before = (tmp_path / "in.csv").read_bytes()
    assert main(["solve", "in.csv", "-o", "a.npz"]) == 0
    np.testing.assert_array_equal(load_npz("a.npz").toarray(), MATRIX)
    assert main(["solve", "in.csv", "-o", "a.csv", "--table", "points"]) == 0
    assert (tmp_path / "a.csv").read_bytes() == before
    capsys.readouterr()
    assert main(["cluster", "in.csv", "-k", "3", "-o", "b.csv", "--json"]) == 0
    labels = json.loads(capsys.readouterr().out)["labels"]
    assert [int(row["cluster"]) for row in table(tmp_path / "b.csv")] == labels
    for command in ("solve", "cluster"):
        assert main([command, "in.csv", "-o", "in.csv"]) == 1
    assert (tmp_path / "in.csv").read_bytes() == before
