from pathlib import Path

import numpy as np
from conescope.app.cli import main
from conescope.app.scene.document import Scene
from conescope.app.scene.scene_file import save_scene
from conescope.solver.form import Form

FILES = Path(__file__).parents[1] / "cases" / "files"


def test_a_proof_says_which_values_it_is_about(capsys):
    assert main(["verify", str(FILES / "plain.csv")]) == 0
    out, err = capsys.readouterr()
    assert "Proved in exact arithmetic, taking the coordinates as decimals" in out
    assert "8 points with a unique optimum" in out
    assert not err


def test_unproved_points_are_named(tmp_path, capsys):
    file = tmp_path / "sum.csv"
    file.write_text("0.1,0.7,0.8\n0.2,0.1,0.3\n0.3,0.8,1.1\n0,0,0\n")
    assert main(["verify", str(file)]) == 0
    capsys.readouterr()
    assert main(["verify", str(file), "--values", "binary"]) == 1
    out, err = capsys.readouterr()
    assert "x₃: false in exact arithmetic: it is not an exact combination" in out
    assert "x₄" not in out
    assert "not proved for 3 of 4 points" in err
    assert err.count("\n") == 1


def test_a_scene_in_another_form_is_refused(tmp_path, capsys):
    file = tmp_path / "noisy.json"
    save_scene(Scene(dimension=2, points=np.array([[1.0, 0], [0, 1], [1, 1]]), form=Form(noise=5)), file)
    assert main(["verify", str(file)]) == 1
    out, err = capsys.readouterr()
    assert not out
    assert "for the plain problem" in err
