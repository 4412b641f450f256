import csv
import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from conescope import counterexample, phase_diagram, random_robustness, robustness
from conescope.app.cli import main, sweep
from conescope.app.cli.long_runs import worker_processes
from conescope.app.export.charts import SUFFIXES, phase_chart, robustness_chart
from conescope.app.picture.theme import LIGHT
from matplotlib.image import imread


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(words):
    return main(["sweep", *words.split()])


def table(name):
    return list(csv.reader(Path(name).read_text().splitlines()))


def test_a_sweep_writes_numbers_and_a_plot_and_spares_files_it_was_not_given(capsys):
    Path("conescope-sweep.pdf").write_text("mine")
    assert run("--m 4:5 --delta 0.1:0.3:2 --d 5 4 --workers 1") == 0
    assert sorted(os.listdir()) == ["conescope-sweep-2.csv", "conescope-sweep-2.pdf", "conescope-sweep.pdf"]
    assert Path("conescope-sweep.pdf").read_text() == "mine"
    assert Path("conescope-sweep-2.pdf").read_bytes().startswith(b"%PDF")
    cells = [("4", "0.1", "1"), ("4", "0.3", "1"), ("5", "0.1", "1"), ("5", "0.3", "2")]
    expected = [["d", "m", "delta", "components"], *([d, *cell] for d in "45" for cell in cells)]
    assert table("conescope-sweep-2.csv") == expected
    out, err = capsys.readouterr()
    assert "(0.177283, 0.538638)  0.3\n" in out
    assert not err


def test_processes_give_the_trials_of_the_library():
    assert run("--jitter 0.006 0.007 --trials 30 --seed 5 --workers 2 -o a.CSV") == 0
    header, *rows = table("a.CSV")
    assert header == ["d", "m", "delta", "seed", "jitter", "trial", "components"]
    expected = robustness(counterexample(9, 0.35), [0.006, 0.007], 30, 5).components
    assert [int(row[-1]) for row in rows] == expected.ravel().tolist()
    assert os.listdir() == ["a.CSV"]


def test_random_points(capsys):
    assert run("--random 3 9 --d 3 --jitter 0 --trials 4 --workers 1 -o a.csv a.svg") == 0
    assert [(row[1], row[-1]) for row in table("a.csv")[1:]] == [("3", "3")] * 4 + [("9", "1")] * 4
    assert "4 of 4 disconnected" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("-o a.csv missing/a.pdf", "folder does not exist"),
        ("-o a.jpg", "must end in"),
        ("--m 9:5", "rising range"),
        ("--m 1:99999999999999", "rising range"),
        ("--m 5.5", "whole number"),
        ("--delta 0,35", "decimal point"),
        ("--delta 0.1:0.5", "ends with a count"),
        ("--delta nan", "δ must be"),
        ("--jitter 0:1:5", "cannot start at 0"),
        ("--jitter -1", "jitter must be"),
        ("--jitter --trials 0", "trials must be"),
        ("--d 4 3", "dimension d must be"),
        ("--d 4:12", "past the limit"),
        ("--m 1:1000 --delta 0:1:9999", "past the limit"),
        ("--jitter --m 5:40", "plot's limit"),
        ("--random 5 --m 5", "cannot go with"),
        ("--seed 1", "no randomness"),
        ("--workers 0", "--workers must be"),
    ],
)
def test_mistakes_are_named_before_any_work(words, cause, capsys, monkeypatch):
    monkeypatch.setattr(sweep, "worker_processes", lambda _: pytest.fail("the sweep started"))
    assert run(words) == 1
    assert cause in capsys.readouterr().err
    assert os.listdir() == []


def test_workers_have_one_blas_thread_and_a_dead_one_is_reported(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "7")
    with pytest.raises(ValueError, match="worker process died"), worker_processes(1) as executor:  # noqa: PT012
        assert executor.submit(os.getenv, "OPENBLAS_NUM_THREADS").result() == "1"
        executor.submit(os._exit, 1).result()
    assert os.environ["OPENBLAS_NUM_THREADS"] == "7"


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_bar_and_ctrl_c_stops_everything_quietly():
    import termios

    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    code = "import sys; from conescope.app.cli import main; sys.exit(main())"
    # A test run that was started in the background inherits an ignored SIGINT.
    code = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler); {code}"
    words = "sweep --m 9 --d 12 --workers 2"
    command = [sys.executable, "-c", code, *words.split()]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, start_new_session=True)
    try:
        shown = b""
        while shown.count(b"Sweeping") < 3 and select.select([screen], [], [], 30)[0]:
            shown += os.read(screen, 4096)
        os.killpg(process.pid, signal.SIGINT)
        # The workers share the pipe, so it closes only when they have gone too.
        assert process.communicate(timeout=20)[0] == b""
        while select.select([screen], [], [], 0)[0]:
            shown += os.read(screen, 4096)
    finally:
        process.kill()
        os.close(screen)
        os.close(terminal)
    assert process.returncode == 130
    assert b"0% |" in shown
    assert b"\n" not in shown
    assert os.listdir() == []


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_chart_is_the_same_whenever_and_wherever_it_is_made(suffix, monkeypatch):
    curves = {"$n = 5$": random_robustness(5, 3, [0.01, 0.1], 2)}
    first = robustness_chart(curves, suffix)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    with matplotlib.rc_context({"font.size": 30, "axes.facecolor": "red"}):
        assert robustness_chart(curves, suffix) == first
    assert b"/Type3" not in first


@pytest.mark.parametrize(("m", "has_intervals"), [(6, True), (4, False)])
def test_the_phase_chart_draws_both_intervals_where_they_exist(m, has_intervals):
    Path("a.png").write_bytes(phase_chart([phase_diagram([m], [0.05, 0.7])], ".png"))
    below_the_legend = imread("a.png")[100:]
    for colour in LIGHT.components[:2]:
        assert (np.abs(below_the_legend - colour).max(axis=2) < 0.02).any() == has_intervals
