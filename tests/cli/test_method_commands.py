"""`conescope cluster`, and the forms in `conescope solve`."""

import json
from dataclasses import replace

import numpy as np
import pytest
from conescope import default_lambda, solve
from conescope.app.cli import main
from conescope.app.scene.document import Scene
from conescope.app.scene.scene_file import save_scene
from conescope.app.scene.style import Grouping
from conescope.geometry.synthetic import rigid_bodies, subspaces
from conescope.solver.form import Form
from scipy.io import savemat

POINTS, TRUTH = subspaces(noise=0.1, each=15)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("points.npy", POINTS)

    def run(words, status=0):
        assert main(words.split()) == status
        out, err = capsys.readouterr()
        assert not (out if status else err)
        return err if status else json.loads(out) if "--json" in words else out

    return run


def save(tmp_path, **fields):
    save_scene(replace(Scene.of(POINTS), **fields), tmp_path / "scene.json")


def test_a_hopkins_file_is_clustered_as_it_is(run):
    points, truth = rigid_bodies(2, noise=0.5)
    tracks = points.reshape(len(points), -1, 2).transpose(2, 0, 1)
    savemat("cars_truth.mat", {"x": np.vstack([tracks, np.ones_like(tracks[:1])]), "s": truth[:, None] + 1})
    report = run("cluster cars_truth.mat -k 2 --json")
    assert (report["labels"], report["error_percent"]) == (truth.tolist(), 0)
    assert report["form"]["affine"]
    assert list(report["class_connectivity"]) == ["1", "2"]
    text = run("cluster cars_truth.mat")
    assert "2 clusters of 40, 40 points" in text
    assert "Error against the true labels: 0.00%" in text
    assert report["objective"] in text


def test_without_true_labels_there_is_no_error(run):
    report = run("cluster points.npy --json")
    assert report["labels"] == TRUTH.tolist()
    assert "error_percent" not in report
    assert report["form"]["noise"] == default_lambda(POINTS, "noise")


def test_a_number_of_clusters_that_the_spectrum_does_not_show_is_called_a_guess(run):
    np.save("cloud.npy", np.random.default_rng(0).normal(size=(120, 10)))
    assert "no clear number of clusters. Give it with -k" in run("cluster cloud.npy")
    assert run("cluster cloud.npy --json")["count_is_guess"]
    assert "guess" not in run("cluster cloud.npy -k 2") + run("cluster points.npy")


def test_a_scene_gives_its_number_of_clusters_unless_k_does(run, tmp_path):
    save(tmp_path, grouping=Grouping(count=5))
    assert [run(f"cluster scene.json --json {k}")["n_clusters"] for k in ("", "-k 2")] == [5, 2]


def test_unlabelled_points_are_left_out(run, tmp_path):
    save(tmp_path, truth=np.where(np.arange(45) % 9, TRUTH, -1), classes=("a", "b", "c"))
    report = run("cluster scene.json --json")
    assert (report["error_percent"], list(report["class_connectivity"])) == (0, ["a", "b", "c"])


@pytest.mark.parametrize("command", ["solve", "cluster"])
@pytest.mark.parametrize(
    ("saved", "options", "form"),
    [
        (Form(outliers=2, affine=True), "", Form(outliers=2, affine=True)),
        (Form(affine=True), "", Form(affine=True)),
        (Form(outliers=2, affine=True), "--noise 3", Form(noise=3, affine=True)),
        (Form(outliers=2, affine=True), "--no-affine", Form(outliers=2)),
        (Form(noise=2), "--exact", Form()),
        (Form(), "--exact --affine", Form(affine=True)),
        (Form(), "--outliers", Form(outliers=default_lambda(POINTS, "outliers"))),
    ],
)
def test_options_change_the_scenes_form(run, tmp_path, command, saved, options, form):
    save(tmp_path, form=saved)
    assert Form(**run(f"{command} scene.json {options} --json")["form"]) == form


def test_solve_prints_the_objective_and_its_values(run):
    expected = solve(POINTS, noise=2.5).objective_values
    assert run("solve points.npy --noise 2.5 --json")["objective_values"] == expected.tolist()
    text = run("solve points.npy --noise 2.5")
    assert "minimise ‖a‖₁ + 2.5·‖e‖₂" in text
    assert f"{expected[0]:.6g}" in text


def test_a_report_goes_to_a_file(run, tmp_path):
    assert not run("cluster points.npy -k 3 -o out.json")
    assert json.loads((tmp_path / "out.json").read_text("utf-8"))["labels"] == TRUTH.tolist()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("solve points.npy --noise 0", "above 0"),
        ("cluster points.npy --outliers -2", "above 0"),
        ("solve points.npy --noise much", "a number or auto"),
        ("solve points.npy --noise 1 --outliers 1", "not allowed with"),
        ("cluster points.npy -k 46", "from 1 to 45"),
        ("cluster points.npy -k 0", "from 1 to 45"),
        ("cluster points.npy -o points.npy", "overwrite the points"),
        ("cluster points.npy --table labels", "needs -o"),
    ],
)
def test_mistakes_get_one_plain_message(run, words, message):
    error = run(words, status=1)
    assert message in error
    assert error.count("\n") == 1
