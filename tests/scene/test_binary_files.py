import io
import random
import struct
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import conescope
import h5py
import numpy as np
import openpyxl
import pytest
from conescope.app.cli import main
from conescope.app.scene.tables import isolated
from conescope.app.scene.tables.reading import AmbiguousFile
from scipy.io import savemat
from scipy.sparse import csc_array

FILES = Path(__file__).parents[1] / "cases" / "files"
PLAIN = np.loadtxt(FILES / "plain.csv", delimiter=",")
TRUTH = np.array([1, 1, 2, 2, 1, 2, 1, 2])
NAMES = ("a", "bb", "Größe", "d", "e", "f", "g", "h")
WIDE = np.random.default_rng(0).normal(size=(8, 12))


def save_mat73(path, variables):
    """As MATLAB lays out -v7.3: axes reversed, text as UTF-16 and cells as references."""

    def put(group, name, value):
        if isinstance(value, dict):
            fields = group.create_group(name)
            for field in value:
                put(fields, field, value[field])
        elif isinstance(value, str):
            group[name] = np.frombuffer(value.encode("utf-16-le"), "<u2")[:, None]
            group[name].attrs["MATLAB_class"] = np.bytes_("char")
        elif isinstance(value, csc_array):
            put(group, name, {})
            group[name].update(data=value.data, ir=value.indices.astype("u8"), jc=value.indptr.astype("u8"))
            group[name].attrs["MATLAB_sparse"] = np.uint64(value.shape[0])
        elif value.dtype == object:
            store = group.file.require_group("#refs#")
            cells = [[put(store, f"{name}{at}", cell).ref for at, cell in enumerate(value)]]
            group.create_dataset(name, data=cells, dtype=h5py.ref_dtype)
            group[name].attrs["MATLAB_class"] = np.bytes_("cell")
        else:
            group[name] = np.atleast_2d(value).T
        return group[name]

    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in variables.items():
            put(file, name, value)


WRITERS = {
    "v5.mat": savemat,
    "v7.mat": lambda path, found: savemat(path, found, do_compression=True),
    "v73.mat": save_mat73,
    "v4.mat": lambda path, found: savemat(path, found, format="4"),
    "plain.npz": lambda path, found: np.savez(path, **found),
    "packed.npz": lambda path, found: np.savez_compressed(path, **found),
}


@pytest.fixture
def saved(tmp_path):
    def save(kind, **variables):
        WRITERS[kind](tmp_path / kind, variables)
        return tmp_path / kind

    return save


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize("way", ["rows", "columns"])
def test_the_labels_length_settles_rows_or_columns(kind, way, saved):
    data = conescope.read_data(saved(kind, fea=WIDE if way == "rows" else WIDE.T, gnd=TRUTH))
    np.testing.assert_array_equal(data.points, WIDE, strict=True)
    np.testing.assert_array_equal(data.truth, TRUTH)
    assert str(data) == f"8 points in 12 dimensions, from the {way} of fea, with true labels from gnd."


@pytest.mark.parametrize("kind", ["v7.mat", "v73.mat"])
def test_structs_cells_and_sparse_matrices(kind, saved):
    fields = {
        "X": csc_array(PLAIN.T),
        "labels": np.array([*"xxyyxyxy"], object),
        "names": np.array(NAMES, object),
    }
    data = conescope.read_data(saved(kind, run=fields, note="hello"))
    np.testing.assert_array_equal(data.points, PLAIN)
    assert (data.variable, data.names, data.classes) == ("run.X", NAMES, ("x", "y"))
    np.testing.assert_array_equal(data.truth, TRUTH - 1)


@pytest.mark.parametrize("kind", ["v7.mat", "v73.mat", "plain.npz"])
def test_a_hopkins_file_gives_trajectories(kind, saved):
    images = np.concatenate([np.random.default_rng(1).normal(size=(2, 8, 5)), np.ones((1, 8, 5))])
    others = {"K": np.eye(3), "y": images * 2, "points": np.array(8), "frames": np.array(5)}
    data = conescope.read_data(saved(kind, x=images, s=TRUTH[:, None], **others))
    expected = [[images[axis, point, frame] for frame in range(5) for axis in (0, 1)] for point in range(8)]
    np.testing.assert_array_equal(data.points, expected)
    np.testing.assert_array_equal(data.truth, TRUTH)
    assert data.scene().trajectories


@pytest.mark.parametrize(
    ("variables", "options", "expected"),
    [
        ({"X": WIDE}, {"points_in": "columns"}, WIDE.T),
        ({"X": WIDE[:, :8], "s": TRUTH}, {"points_in": "columns"}, WIDE[:, :8].T),
        ({"train": PLAIN, "test": 2 * PLAIN}, {"variable": "test"}, 2 * PLAIN),
        ({"X": PLAIN, "label": TRUTH, "target": TRUTH[::-1]}, {"labels": "target"}, PLAIN),
    ],
)
def test_what_is_ambiguous_is_asked_and_the_answer_reads_it(variables, options, expected, saved):
    file = saved("v5.mat", **variables)
    with pytest.raises(AmbiguousFile) as asked:
        conescope.read_points(file)
    assert options in asked.value.answers.values()
    np.testing.assert_array_equal(conescope.read_points(file, **options), expected)


def test_the_command_line_asks_in_its_own_options_and_says_what_it_guessed(saved, capsys):
    file = str(saved("v5.mat", X=WIDE))
    assert main(["solve", file]) == 1
    assert "--points-in columns for 12 points in 8 dimensions" in capsys.readouterr().err
    assert main(["solve", file, "--transpose", "--json"]) == 0
    assert '"n_points":12' in capsys.readouterr().out
    assert main(["solve", str(FILES / "columns.mat")]) == 0
    assert "8 points in 3 dimensions, from the columns of X (judging by" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("variables", "options", "message"),
    [
        ({"X": np.where(PLAIN == 0.723, np.inf, PLAIN)}, {}, "row 3, column 3 of X, inf"),
        ({"X": PLAIN * 1j}, {}, "complex"),
        ({"X": np.ones((4, 4, 4))}, {}, r"shape \(4, 4, 4\)"),
        ({"a": "text", "b": TRUTH}, {}, "No variable is a matrix"),
        ({"X": PLAIN}, {"variable": "Y"}, "no variable called 'Y'. It holds X"),
        ({"X": PLAIN, "s": TRUTH[:5]}, {"labels": "s"}, "need 8 or 3 labels"),
        ({"X": PLAIN}, {"header": True}, "tables only"),
    ],
)
@pytest.mark.parametrize("kind", ["v7.mat", "v73.mat"])
def test_variables_that_are_not_points_are_refused(kind, variables, options, message, saved):
    with pytest.raises(ValueError, match=message):
        conescope.read_points(saved(kind, **variables), **options)


def test_a_workbook_is_read_like_a_table(tmp_path):
    rows = [["Run 5"], [], [None, "name", "x", "y", "z", "class"]]
    rows += [[None, name, *point, int(label)] for name, point, label in zip(NAMES, PLAIN, TRUTH, strict=True)]
    data = conescope.read_data(workbook(tmp_path / "a.xlsx", Notes=[["About this"]], Points=rows))
    np.testing.assert_array_equal(data.points, PLAIN)
    np.testing.assert_array_equal(data.truth, TRUTH)
    assert (data.names, data.variable) == (NAMES, "Points")
    rows[5][3] = None
    with pytest.raises(ValueError, match=r"line 6, column 4 \(y\): The cell is empty"):
        conescope.read_data(workbook(tmp_path / "a.xlsx", Points=rows))


def test_the_numbers_of_a_sheet_are_never_taken_for_thousands(tmp_path):
    rows = [[1.234, 2.345], [567, 1.111]]
    assert conescope.read_points(workbook(tmp_path / "a.xlsx", Points=rows)).tolist() == rows


def test_one_of_several_sheets_must_be_chosen(tmp_path):
    file = workbook(tmp_path / "a.xlsx", One=PLAIN.tolist(), Two=(-PLAIN).tolist())
    with pytest.raises(AmbiguousFile, match=r"variable='One'.*variable='Two'"):
        conescope.read_points(file)
    np.testing.assert_array_equal(conescope.read_points(file, variable="Two"), -PLAIN)


def test_pickles_in_an_archive_are_left_unopened(saved, tmp_path):
    class Marker:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    data = conescope.read_data(saved("plain.npz", X=PLAIN, extra=np.array([Marker()])))
    assert data.left_out == ("extra",)
    assert not (tmp_path / "ran").exists()


def test_a_mat_file_never_leads_to_another_file(saved, tmp_path):
    PLAIN.tofile(tmp_path / "private")
    with h5py.File(tmp_path / "links.mat", "w") as file:
        file["linked"] = h5py.ExternalLink(str(saved("v73.mat", X=PLAIN)), "X")
        file.create_dataset("stored", PLAIN.shape, float, external=str(tmp_path / "private"))
    with pytest.raises(ValueError, match="No variable is a matrix"):
        conescope.read_points(tmp_path / "links.mat")


def test_small_files_that_unpack_past_the_limit_are_refused(saved, tmp_path):
    with h5py.File(tmp_path / "a.mat", "w") as file:
        file.create_dataset("X", (10**5, 10**5), float, chunks=True)
    whole = saved("v5.mat", X=PLAIN).read_bytes()
    body = zlib.compress(whole[128:].replace(struct.pack("<ii", 8, 3), struct.pack("<ii", 10**5, 10**5)))
    (tmp_path / "b.mat").write_bytes(whole[:128] + struct.pack("<II", 15, len(body)) + body)
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "<f8", "fortran_order": False, "shape": (10**9, 3)}
    )
    with zipfile.ZipFile(tmp_path / "c.npz", "w") as archive:
        archive.writestr("X.npy", header.getvalue())
    for name in ("a.mat", "b.mat", "c.npz"):
        with pytest.raises(ValueError, match="limit of 200 MB"):
            conescope.read_points(tmp_path / name)


@pytest.mark.parametrize("threaded", [False, True])
def test_a_file_that_crashes_its_reader_is_only_refused(threaded, saved):
    """With other threads running, as in the window, the reader is started afresh and not forked."""
    file = saved("v5.mat", X=PLAIN)
    with ThreadPoolExecutor(1) as pool:
        read = (lambda: pool.submit(conescope.read_points, file).result()) if threaded else None
        read = read or (lambda: conescope.read_points(file))
        np.testing.assert_array_equal(read(), PLAIN)
        file.write_bytes(file.read_bytes().replace(struct.pack("<II", 9, 192), struct.pack("<II", 0, 192)))
        with pytest.raises(ValueError, match="not a whole MAT file"):
            read()


@pytest.mark.parametrize("kind", [*WRITERS, "a.npy", "a.xlsx"])
def test_damaged_files_give_points_or_a_message(kind, saved, tmp_path, monkeypatch):
    monkeypatch.setattr(isolated, "_SECONDS", 3)
    # Threads that other tests left idle would make each of these reads start Python again.
    monkeypatch.setattr(isolated.threading, "active_count", lambda: 1)
    file = tmp_path / kind
    if kind == "a.npy":
        np.save(file, PLAIN)
    else:
        workbook(file, Points=PLAIN.tolist()) if kind == "a.xlsx" else saved(kind, X=PLAIN, s=TRUTH)
    whole, rng, messages = file.read_bytes(), random.Random(kind), []
    for trial in range(24):
        damaged = bytearray(whole[: rng.randrange(1, len(whole))] if trial % 4 == 0 else whole)
        for _ in range(trial % 4):
            damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        file.write_bytes(damaged)
        try:
            assert np.isfinite(conescope.read_points(file)).all()
        except ValueError as error:
            messages.append(str(error))
    assert messages
    assert all(message.startswith(f"{file}: ") and message.endswith(".") for message in messages)
