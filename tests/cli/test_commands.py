"""What every command has in common."""

import json

import oracle
import pytest
from conescope.app.cli import main
from conescope.app.scene.sources import load_preset, preset_names


def test_presets_are_listed_with_the_name_first(capsys):
    assert main(["presets"]) == 0
    names = [line.split()[0] for line in capsys.readouterr().out.splitlines()]
    assert names == preset_names()
    assert {f"figure{number}" for number in range(1, 8)} <= set(names)


@pytest.mark.parametrize("name", ["welcome", "same-cone", "icosahedron"])
def test_solve_prints_highs_graph(capsys, name):
    assert main(["solve", name, "--json"]) == 0
    printed, points = json.loads(capsys.readouterr().out), load_preset(name).points
    expected = oracle.graph(points)
    assert (printed["n_points"], printed["dimension"]) == points.shape
    assert [printed[key] for key in ("components", "labels", "neighbours", "status")] == [
        expected.n_components,
        expected.labels,
        expected.neighbours,
        expected.status,
    ]


@pytest.mark.parametrize("command", [["solve"], ["verify"], ["cluster"], ["render", "-o", "a.pdf"], []])
@pytest.mark.parametrize(("source", "cause"), [("nothing", "no file or preset"), ("gone.csv", "gone.csv")])
def test_a_missing_source_gets_one_plain_line(capsys, command, source, cause):
    assert main([*command, source]) == 1
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err
