"""Numbers that may be no part of the points are asked about, and each answer reads what it says."""

import itertools

import conescope
import numpy as np
import pytest
from conescope.app.cli import main
from conescope.app.scene.sources import load_preset, preset_names
from scipy.io import savemat

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(12, 3)).round(4)
TRUTH = np.repeat([1, 2, 3], 4)
PIXELS = RANDOM.integers(0, 256, (12, 3))
WRITERS = {
    "csv": lambda path, matrix: np.savetxt(path, matrix, "%.17g", ","),
    "npy": np.save,
    "npz": lambda path, matrix: np.savez(path, data=matrix),
    "mat": lambda path, matrix: savemat(path, {"X": matrix}),
}


def grid(*sides):
    return np.array(list(itertools.product(*map(range, sides))), float)


def lines(row, above="", below=""):
    return above + "".join(row.format(*point, i=i) + "\n" for i, point in enumerate(X.tolist())) + below


def answers(file, **options):
    with pytest.raises(conescope.AmbiguousFile) as asked:
        conescope.read_data(file, **options)
    return {
        meaning: conescope.read_data(file, **options | answer)
        for meaning, answer in asked.value.answers.items()
    }


@pytest.fixture(params=itertools.product(WRITERS, ["rows", "columns"]), ids=" ".join)
def saved(request, tmp_path):
    """Saves points in each kind of file, each way round, and gives the file with its options."""
    kind, way = request.param

    def save(points):
        WRITERS[kind](tmp_path / f"a.{kind}", points if way == "rows" else points.T)
        return tmp_path / f"a.{kind}", {"points_in": way}

    return save


@pytest.fixture
def text_file(tmp_path):
    def save(text):
        (tmp_path / "a.csv").write_text(text, encoding="utf-8")
        return tmp_path / "a.csv"

    return save


@pytest.mark.parametrize(
    ("points", "axis", "truth"),
    [
        (X, 3, TRUTH),
        (X, 0, TRUTH),
        (X, 1, TRUTH),
        (X, 3, 10 * TRUTH),
        (X, 3, np.append(TRUTH[:-1], -1)),
        (PIXELS, 3, TRUTH),
    ],
    ids=["last", "first", "between", "with gaps", "one outlier", "of images"],
)
def test_labels_among_the_coordinates(points, axis, truth, saved):
    both = np.insert(points, axis, truth, axis=1)
    file, options = saved(both)
    labelled, skipped, kept = answers(file, **options).values()
    for data, expected in ((labelled, points), (skipped, points), (kept, both)):
        np.testing.assert_array_equal(data.points, expected)
    np.testing.assert_array_equal(labelled.truth, truth)
    assert skipped.truth is kept.truth is None
    if options["points_in"] == "rows":
        number = str(axis + 1)
        np.testing.assert_array_equal(
            conescope.read_data(file, labels=number, skip=number, **options).truth, truth
        )


@pytest.mark.parametrize("points", [X, PIXELS])
def test_numbering_after_the_coordinates(points, saved):
    both = np.column_stack([points, np.arange(101, 113)])
    file, options = saved(both)
    skipped, kept = answers(file, **options).values()
    np.testing.assert_array_equal(skipped.points, points)
    np.testing.assert_array_equal(kept.points, both)


@pytest.mark.parametrize(
    ("points", "summary"),
    [
        (X, [X.sum(axis=0)]),
        (X, [X.mean(axis=0).round(2)]),
        (X.round(2), [X.sum(axis=0).round(2)]),
        (X.astype("f4"), [X.astype("f4").mean(axis=0)]),
        (PIXELS, [PIXELS.sum(axis=0)]),
        (X, [X.mean(axis=0), X.std(axis=0)]),
        (X, [X.min(axis=0), X.max(axis=0), X.sum(axis=0)]),
    ],
    ids=["sum", "rounded mean", "all rounded", "32 bits", "whole", "mean first", "sum last"],
)
def test_a_summary_after_the_points(points, summary, saved):
    both = np.vstack([points, summary])
    file, options = saved(both)
    skipped, kept = answers(file, **options).values()
    np.testing.assert_array_equal(skipped.points, points)
    np.testing.assert_array_equal(kept.points, both)


def test_a_scale_before_the_points(tmp_path):
    spectra = np.hstack([X, X**2])
    np.save(tmp_path / "a.npy", np.vstack([np.linspace(400.5, 403, 6), spectra]))
    np.testing.assert_array_equal(answers(tmp_path / "a.npy")["a heading to leave out"].points, spectra)


def test_plain_points_open_without_a_question(saved):
    circle = np.array([[np.cos(angle), np.sin(angle), 0] for angle in range(1, 7)])
    for points in (
        X,
        PIXELS,
        np.column_stack([X, np.ones(12)]),
        np.vstack([X, -X, [0, 0, 0]]),
        np.vstack([np.eye(4), [0.25] * 4]),
        np.vstack([X[:2], X[0] + X[1]]),
        np.vstack([circle, [[0, 0, 1], [0, 0, -1]]]),
        np.vstack([X * [1, 1, 0], [[0, 0, 1], [0, 0, 2], [0, 0, -1]]]),
        np.outer([-19, 4, 11, 20, -7, 2], [1, 1, 1, 1]),
        np.vander(np.arange(2.0, 12), 4, increasing=True)[:, 1:],
        grid(3, 3, 3) - 1,
        grid(30, 30, 2),
        grid(5, 5, 2) * [0.1, 0.1, 1],
        conescope.counterexample(4, 1, 5),
        conescope.counterexample(5, 0.1),
    ):
        file, options = saved(points)
        np.testing.assert_array_equal(conescope.read_points(file, **options), points)


@pytest.mark.parametrize("preset", preset_names())
def test_the_points_of_every_preset_open_without_a_question(preset, tmp_path):
    points = load_preset(preset).points
    np.save(tmp_path / "a.npy", points)
    conescope.export(preset, tmp_path / "a.csv")
    np.testing.assert_array_equal(conescope.read_points(tmp_path / "a.npy", points_in="rows"), points)
    np.testing.assert_array_equal(conescope.read_points(tmp_path / "a.csv"), points)


def test_exported_points_that_end_in_their_centroid_open_without_a_question(tmp_path):
    points = np.vstack([X, X.mean(axis=0)])
    conescope.export(points, tmp_path / "a.csv")
    data = conescope.read_data(tmp_path / "a.csv")
    np.testing.assert_array_equal(data.points, points)
    assert not data.names


def test_random_rounded_points_are_seldom_taken_for_a_summary(tmp_path):
    random, asked = np.random.default_rng(1), 0
    for _ in range(300):
        np.save(tmp_path / "a.npy", random.normal(size=(random.integers(5, 40), 3)).round(1))
        try:
            conescope.read_points(tmp_path / "a.npy")
        except conescope.AmbiguousFile:
            asked += 1
    assert asked <= 1


NAMED = "p{i},{},{},{}"


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        (lines(NAMED, below="Moyenne,1,2,3.5"), "a summary to leave out"),
        (lines(NAMED, below="Min,-1,-2,-3.5\nMax,1,2,3.5"), "a summary to leave out"),
        (lines(NAMED, "name,a,b,c\n", "count,12,12,12\nstd,1,1,1.5\n25%,0,1,2.5"), "a summary to leave out"),
        (lines(NAMED, "name,a,b,c\nTotal,1,2,3.5\n"), "a summary to leave out"),
        (lines(NAMED).replace("p1,", "Subtotal,1,2,3.5\np1,"), "a summary to leave out"),
        (lines("{},{},{},1.{i}", "a,b,c,Total\n"), "a summary to leave out"),
        (lines("{},{},{}", "pi,e,tau\n"), "a header"),
        (lines("{},{},{}", "450,532,633\n"), "a header"),
        (lines("{},{},{}", "0.0,1.0,2.0\n"), "a heading to leave out"),
        (lines("{} {} {}", "OFF\n12 0 0\n"), "a heading to leave out"),
        (lines("{},{},{}", "CO,NO,O3\n"), "a coordinate"),
        (lines("{},{},{}", "age,body mass index,pulse\n"), "a coordinate"),
        (lines("{},{},{},,1.{i},2.{i}"), "only the left one"),
        (lines("{},,{},{}"), "one table"),
        (
            "\n".join(
                f"{name},{row.tolist()}".replace("[", "").replace("]", "")
                for name, row in zip("abc", X.T, strict=True)
            ),
            "12 points in 3 dimensions, one a column",
        ),
    ],
)
def test_what_a_table_leaves_in_doubt(text, meaning, text_file):
    np.testing.assert_array_equal(answers(text_file(text))[meaning].points, X)


@pytest.mark.parametrize(
    "text",
    [
        lines(NAMED).replace("p11", "Max"),
        lines("average,{},{},{}").replace("average", "good", 6),
        lines("{},{},{}", "mean,std,max\n"),
        lines("{},{},{}", "e,f,g\n"),
        lines("{},{},{}", "sin,cos,tan\n"),
        lines("{},{},{}", "PM2.5,PM10,NO2\n"),
        lines("{},{},{}", "x component,y component,z component\n"),
        lines("Point {i},{},{},{},run_0.{i}"),
    ],
)
def test_names_that_only_look_doubtful(text, text_file):
    np.testing.assert_array_equal(conescope.read_points(text_file(text)), X)


@pytest.mark.parametrize(
    "cell", ["EUR 1.5", "USD15", "R$ 1", "z=2", "ca. 1.5", "np.float64(1.5)", "'1.5", "sqrt(2)", "pi"]
)
def test_a_column_of_numbers_among_words_is_not_taken_for_names(cell, text_file):
    file = text_file(lines("{},{},{}," + cell))
    with pytest.raises(ValueError, match=r"line 1, column 4: .* is not a number"):
        conescope.read_points(file)
    np.testing.assert_array_equal(conescope.read_points(file, skip="4"), X)


@pytest.mark.parametrize("header", ["", "x,y,z\n"])
@pytest.mark.parametrize("row", ["pi,e,e", "-pi/2,sqrt(2),π", "?,?,?", "EUR 1,EUR 2,EUR 3"])
def test_a_first_point_in_words_is_not_taken_for_a_header(row, header, text_file):
    file, line = text_file(lines("{},{},{}", f"{header}{row}\n")), 1 + bool(header)
    with pytest.raises(conescope.AmbiguousFile, match=f"line {line}: .*header or a point"):
        conescope.read_points(file)
    with pytest.raises(ValueError, match=f"line {line}, column 1.* is not a number"):
        conescope.read_points(file, header=False)


def test_skipped_rows_and_columns_take_their_faults_names_and_labels_with_them(tmp_path):
    matrix = np.column_stack([X, np.full(12, np.nan)])
    matrix[[1, 4], 2] = np.inf
    np.savez(tmp_path / "a.npz", X=matrix, y=TRUTH, names=list("abcdefghijkl"))
    with pytest.raises(ValueError, match="In row 5, column 3 of X, inf"):
        conescope.read_data(tmp_path / "a.npz", skip=["4", "row 2"])
    data = conescope.read_data(tmp_path / "a.npz", skip=["4", "row 2", "row 5"])
    np.testing.assert_array_equal(data.points, np.delete(X, [1, 4], axis=0))
    np.testing.assert_array_equal(data.truth, np.delete(TRUTH, [1, 4]))
    assert "".join(data.names) == "acdfghijkl"


@pytest.mark.parametrize("part", ["row 0", "row 13", "13", "weight"])
def test_a_part_that_is_not_there_is_refused(part, saved):
    file, options = saved(X)
    with pytest.raises(ValueError, match="There is no"):
        conescope.read_points(file, skip=part, **options)


def test_the_command_line_names_the_line_to_skip(text_file, capsys):
    file = str(text_file(lines("{},{},{}", "Run 5\n\n", "\n{},{},{}\n".format(*X.sum(axis=0)))))
    assert main(["solve", file]) == 1
    assert "At line 16: This row could sum up the others. Give --skip 'row 16' for" in capsys.readouterr().err
    assert main(["solve", file, "--skip", "row 16", "--json"]) == 0
    assert '"n_points":12' in capsys.readouterr().out


@pytest.mark.parametrize(
    "vector", [{"names": list("abc")}, {"labels": list("xyz")}, {"classes": [1, 2, 3]}, {"s": [3, 2, 1]}]
)
def test_a_vector_about_the_coordinates_does_not_turn_the_matrix(vector, tmp_path):
    np.savez(tmp_path / "a.npz", X=X, **vector)
    np.testing.assert_array_equal(conescope.read_points(tmp_path / "a.npz"), X)
    np.savez(tmp_path / "a.npz", X=X, y=TRUTH, **vector)
    np.testing.assert_array_equal(conescope.read_data(tmp_path / "a.npz").truth, TRUTH)


def test_vectors_x_y_z_are_the_points(tmp_path):
    savemat(tmp_path / "a.mat", {"z": X[:, 2], "y": X[:, 1], "x": X[:, 0], "label": TRUTH})
    data = conescope.read_data(tmp_path / "a.mat")
    np.testing.assert_array_equal(data.points, X)
    np.testing.assert_array_equal(data.truth, TRUTH)


def test_another_matrix_does_not_stand_in_for_points_that_cannot_be_loaded(tmp_path):
    np.savez(tmp_path / "a.npz", X=X.astype(object), rotation=np.eye(3))
    with pytest.raises(ValueError, match="X holds objects"):
        conescope.read_points(tmp_path / "a.npz")
