import itertools
from pathlib import Path

import numpy as np
import pytest
from conescope.app.scene.points_file import POINT_SUFFIXES, Contents, read_points
from conescope.app.scene.tables import limits
from conescope.app.scene.tables.limits import MAX_MEGABYTES
from conescope.app.scene.tables.reading import Reading
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

FILES = Path(__file__).parents[1] / "cases" / "files"
PLAIN = np.loadtxt(FILES / "plain.csv", delimiter=",")
GRID = np.array(list(itertools.product(range(3), repeat=3)))
COPIES = sorted(file.name for file in FILES.iterdir() if not file.name.startswith(("bad-", "subspaces")))

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def parse_points(text, **options):
    return Contents.of_text(text).read(Reading(**options)).points


def table(row="{x},{y},{z}", above="", below="", points=PLAIN):
    """The points, each written by the template `row`."""
    rows = [
        row.format(x=x, y=y, z=z, i=i, j=i + 1, label=i % 2, shuffled=(5 * i + 3) % 8)
        for i, (x, y, z) in enumerate(points.tolist())
    ]
    return above + "\n".join(rows) + "\n" + below


def sideways(points, above="", *heads, last=""):
    """The points in columns, with `heads` before the rows."""
    rows = [",".join(map(str, row)) for row in points.T.tolist()]
    return above + "\n".join([*map("".join, itertools.zip_longest(heads, rows, fillvalue="")), last])


@pytest.mark.parametrize("name", COPIES)
def test_every_copy_gives_the_plain_points(name, tmp_path):
    shouted = tmp_path / name.upper()
    shouted.write_bytes((FILES / name).read_bytes())
    assert Path(name).suffix in POINT_SUFFIXES
    for path in (FILES / name, str(shouted)):
        np.testing.assert_array_equal(read_points(path), PLAIN, strict=True)


def test_printed_decimals_are_kept_to_the_last_bit():
    file = FILES / "subspaces-6-decimals.csv"
    np.testing.assert_array_equal(read_points(file), np.loadtxt(file, delimiter=","))


@pytest.mark.parametrize(("name", "cause"), [("bad-empty-cell.csv", "empty"), ("bad-nan.csv", "NaN")])
def test_a_bad_cell_is_refused_with_its_place(name, cause):
    with pytest.raises(ValueError, match=rf"{name}: At line 6, column 2 \(y\): .*{cause}"):
        read_points(FILES / name)


FORMS = {
    "tabs": table("{x}\t{y}\t{z}"),
    "aligned": table("{x:10} {y:10} {z:10}  "),
    "tabs and spaces": table("{x} {y}\t{z}"),
    "comma and space": table("{x}, {y}, {z}"),
    "comma and tab": table("{x},\t{y},\t{z}"),
    "trailing separator": table("{x},{y},{z},", "x,y,z,\n"),
    "leading empty column": table(",{x},{y},{z}", ",x,y,z\n"),
    "Python list": str(PLAIN.tolist()),
    "numpy, printed": np.array2string(PLAIN, max_line_width=18),
    "numpy source": f"X = np.{PLAIN!r}",
    "MATLAB source": table("{x}, {y}, {z};", "X = [\n", "];"),
    "old Mac lines": table().replace("\n", "\r"),
    "all quoted": table('"{x}","{y}","{z}"', '"x","y","z"\n'),
    "quoted after a space": table('"a, b", "{x}", "{y}", "{z}"'),
    "typeset minus": table().replace("-", "−"),
    "decimal commas, tabs": table("{x}\t{y}\t{z}").replace(".", ","),
    "decimal commas, spaces": table("{x} {y} {z}").replace(".", ","),
    "decimal commas, quoted": table('"{x}","{y}","{z}"').replace(".", ","),
    "separator line": table("{x};{y};{z}", "sep=;\n"),
    "title": table(above="Run 5, measured\n\n"),
    "dated title": table("{x};{y};{z}", "02.01.2027;;\n"),
    "metadata": table(above="Exported,2027-01-02\n8,points\n\nx,y,z\n"),
    "title with a number": table("{x} {y} {z}", "Experiment 5\n"),
    "title of three words": table("{x} {y} {z}", "Cluster test data\n"),
    "comment of three words": table("{x} {y} {z}", "# my point group\n"),
    "units row": table("{j},{x},{y},{z}", "id,x,y,z\n,mm,mm,mm\n"),
    "units in names": table("{j};{x};{y};{z}", "Nr.;X (mm);Y [mm];Z / mm\n"),
    "suffixed names": table("{j},{x},{y},{z}", "PointID,pos_x,pos_y,pos_z\n"),
    "comments": table(above="% MATLAB\n// C\n", below="# 1,2,3\n"),
    "comments after rows": table("{x} {y} {z}  # point {j}"),
    "empty rows": table("{x},{y},{z}\n,,\n \n"),
    "Markdown": table("| {x} | {y} | {z} |", "```\n| x | y | z |\n|:--|--:|---|\n", "```\n"),
    "names": table("p{i},{x},{y},{z},left"),
    "names with numbers": table("Point {j}\t{x}\t{y}\t{z}"),
    "dates": table("2027-01-0{j} 12:00,{x},{y},{z}"),
    "column order": table("{z},{label},{x},{y}", "z,Class,x,y\n"),
    "extra column": table("{x},{y},{z},0.{j}", "x,y,z,weight\n"),
    "some remarks": table("{x},{y},{z}", "x,y,z,Remarks\n").replace("0.723", "0.723,checked"),
    "hash column": table("{j},{x},{y},{z}", "#,x,y,z\n"),
    "savetxt labels": table("{x} {y} {z} {label:e}", "# x y z label\n"),
    "labels beside words": table("{x} {y} {z} {label}", "length width depth label\n"),
    "scikit-learn": table("{x},{y},{z},{label}", "x1,x2,x3,y\n"),
    "pandas without index": table(above="0,1,2\n"),
    "pandas through a spreadsheet": table("{i:e},{x},{y},{z},", ",0.0,1.0,2.0,\n"),
    "pandas shuffled": table("{shuffled},{x},{y},{z},{label}", ",0,1,2,label\n"),
    "pandas saved twice": table("{i},{i},{x},{y},{z}", ",Unnamed: 0,0,1,2\n"),
    "pandas named index": table("{i},{x},{y},{z}", "index,0,1,2\n"),
    "pandas with y": table("{x},{y},{z},{label}", "0,1,2,y\n"),
    "years": table("p{i},{x},{y},{z}", ",2020,2021,2022\n"),
    "counter": table("{j},{x},{y},{z}", "i,x,y,z\n"),
    "dates in words": table("{j}-Jan-27,{x},{y},{z}", "Date,a,b,c\n"),
    "time": table("0.{j},{x},{y},{z}", "time,a,b,c\n"),
    "tuples": table("({x}, {y}, {z})"),
    "named tuples": table("P{j} = ({x}; {y}; {z})").replace(".", ","),
    "list of tuples": str(list(map(tuple, PLAIN.tolist()))),
    "rows of a list": table("[{x}, {y}, {z}],"),
    "rows of MATLAB": table("{x} {y} {z};"),
    "dash as minus": table().replace("-", "–"),
    "Octave": table(" {x} {y} {z}", "# Created by Octave\n# name: X\n# type: matrix\n# rows: 8\n"),
    "columns with numbered rows": sideways(PLAIN, ",a,b,c,d,e,f,g,h\n", "dim1,", "dim2,", "dim3,"),
    "pandas, further right": table(",,{i},{x},{y},{z}", ",,,0,1,2\n"),
    "columns, further right": sideways(PLAIN, ",,a,b,c,d,e,f,g,h\n", ",x,", ",y,", ",z,"),
    "R, printed": table("[{j},] {x} {y} {z}", "      [,1] [,2] [,3]\n"),
    "pandas, printed": table("{i}  {x}  {y}  {z}", "       0      1      2\n"),
    "numpy source with a type": repr(PLAIN).replace(")", ", dtype=float64)"),
    "months": table("2027-0{j},{x},{y},{z}"),
    "count above": table("{x} {y} {z}", "8\n"),
    "shape above": table("{x} {y} {z}", "8 3\n"),
    "molecule": table("C {x} {y} {z}", "8\nbenzene\n"),
    "R write.table": table('"{j}" {x} {y} {z}', '"V1" "V2" "V3"\n'),
    "R write.table, words": table('"{j}" {x} {y} {z}', '"length" "width" "depth"\n'),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_that_people_save(form):
    np.testing.assert_array_equal(parse_points(FORMS[form]), PLAIN)


@pytest.mark.parametrize(
    ("text", "points"),
    [
        (table(points=GRID), GRID),
        (table("{x} {y} {z}", "Integer grid\n", points=GRID), GRID),
        (table("{i},{x},{y},{z}", ",0,1,2\n", points=GRID), GRID),
        ("1,2,3\n1,0,0\n2,5,5\n3,1,1", [[1, 2, 3], [1, 0, 0], [2, 5, 5], [3, 1, 1]]),
        ('"6,122.70",1.5\n"-1,703,400.25",2', [[6122.7, 1.5], [-1703400.25, 2]]),
        ("6.122,70;1,5\n-1.703,40;2", [[6122.7, 1.5], [-1703.4, 2]]),
        ("6\xa0122,70\t1\u202f000\n-1\xa0703,40\t2", [[6122.7, 1000], [-1703.4, 2]]),
        ("6'122.70;1.5\n-1’703;2", [[6122.7, 1.5], [-1703, 2]]),
        ("1,234.5\n2,345.5", [[1, 234.5], [2, 345.5]]),
        ("1.234;2.345\n3.456;4", [[1.234, 2.345], [3.456, 4]]),
        (table("{x},{y},{z},{label}", "x1,x2,x3,x4\n"), np.column_stack([PLAIN, np.arange(8) % 2])),
        ("0,1\n1,0\n0.5,0.5", [[0, 1], [1, 0], [0.5, 0.5]]),
        ("x,y\n0,1\n0.2,0.7\n0.5,0.5", [[0, 1], [0.2, 0.7], [0.5, 0.5]]),
        (table("{x},{y},1"), PLAIN * [1, 1, 0] + [0, 0, 1]),
        (table("{j},{y},{z}", "x,y,z\n"), np.column_stack([np.arange(1, 9), PLAIN[:, 1:]])),
        ("0.0,1.0\n0.2,0.7\n0.5,0.5", [[0, 1], [0.2, 0.7], [0.5, 0.5]]),
        (",0,1\n,1,0\n,1,1", [[0, 1], [1, 0], [1, 1]]),
        ("name,x,y\n,0,1\n,0,0\na,2,0", [[0, 1], [0, 0], [2, 0]]),
        ("1,5", [[1, 5]]),
        ("1.5\n-2\n", [[1.5], [-2]]),
        ("1,234;2,345\n3,456;4,567", [[1.234, 2.345], [3.456, 4.567]]),
    ],
)
def test_whole_numbers_are_coordinates_unless_something_says_otherwise(text, points):
    np.testing.assert_array_equal(parse_points(text), points)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (table("{j},{x},{y},{z}"), "column 1: .*row numbers or a coordinate.*skip=.*keep="),
        (table("{x},{y},{z},{label}"), "column 4: .*labels or a coordinate.*labels='4'"),
        (table("{x} {y} {z}", "Cluster test data\n", points=GRID), "name or a title"),
        ("0,1\n0.2,0.7\n0.5,0.5", "line 1: .*pandas"),
        ("1,234\t2,345\n3,456\t4,567", "line 1, column 1: .*decimals or thousands"),
        ("0,5;1.234\n0,25;4,5", "line 1, column 2: .*decimals or thousands"),
        (table().replace(".", ","), "both decimals and columns"),
        (table("{x},{y},{z} mm"), "line 1, column 3: '0.456 mm' is not a number"),
        (table("({x}, {y}, {z}"), "line 1, column 1: .* is not a number"),
        (table(above="0,1,2\n", points=GRID), "line 1: .*point, or a header"),
        (table(above="1,2,3\n"), "line 1: .*point, or a header"),
        (table("p{i},{x},{y},{z}", "nm,400,410,420\n"), "line 1: .*point, or a header"),
        (table("{x},{y},{z},left", "0,1,2,kind\n"), "line 1: .*point, or a header"),
        (table("{x},{y},{z},{label}", "0,1,2,3\n"), "column 4.*labels or a coordinate"),
        (table("{x},{y},{z},{label}", "Var1,Var2,Var3,Var4\n"), "column 4.*labels or a coordinate"),
        (table("{j},{x},{y},{z}", "X,V1,V2,V3\n"), "column 1.*row numbers or a coordinate"),
        (table("{j},{x},{y},{z}", "X,x,y,z\n"), "column 1.*row numbers or a coordinate"),
        (table("{shuffled},{x},{y},{z}"), "column 1.*row numbers or a coordinate"),
        (sideways(PLAIN, last="1,1,1,1,2,2,2,2"), "line 4: .*labels or a coordinate"),
        (sideways(PLAIN[:3], ",A,B,C\n", "x,", "y,", "z,"), "either could be the points"),
        ("6.123;1.254\n681;-7.667", "line 1, column 1: .*decimals or thousands"),
        ("6,123;1,254\n681;-7,667", "decimals or thousands.*decimal_comma=True"),
        ("x,y\n1,5,2,25\n3,75,4,5", "line 1: .*decimals or columns"),
        ("1,5, 2,25\n3,75, 4,5", "both decimals and columns"),
        ("2 2\n0.5\n1.5\n2.5\n3.5", "line 1"),
        ("%%MatrixMarket matrix array real general\n1 1\n0.5", "Matrix Market"),
        (table('"a",{x},{y},{z}', below='"a,0.5",1,2'), "line 9"),
        ("x\n1,5\n2,25", "line 1: .*decimals or columns"),
        (table(above="1/2,1/3,1/4\n"), "line 1, column 1: '1/2' is not a number"),
        (table("red,{x},{y},{z}", below="#ff0000,1,2,3"), "line 9: .*comment or a point"),
        (2 * table(" {x} {y} {z}", "# name: X\n# type: matrix\n"), "Octave.*several variables"),
        (table("{x},{y},NaN"), "line 1, column 3: 'NaN'"),
        (table("{x},{y},", "x,y,z\n"), r"line 2, column 3 \(z\): The cell is empty"),
        (table("p{i},{x},{y},{z}", below="Total,-0.475,2.327,-1.292"), "line 9: .*'Total'"),
        (table(below="#N/A,1,2"), "line 9, column 1"),
        (table(below="1,2,3,4"), "line 9, column 4: .*3 cells, not 4"),
        (table(below="1,2"), "line 9, column 3: .*3 cells, not 2"),
        (table(below="1,2,1e999"), "line 9, column 3: .*too large"),
        (table(above="1,2\n"), "line 1, column 3"),
        (table(above="NaN,NaN,NaN\n"), "line 1, column 1"),
        (table(above="x,y,z\nabc,def,ghi\n1,2,3\nx,y,z\n"), "line 4, column 1"),
        (table("{x} {y} {z} {label}", "x y z label\n", "1 2 0"), "line 10, column 4"),
        (table("{x},{y},{z},{label}", "x,y,z,label\n", "1,2,0.3"), "line 10, column 4"),
        (table("{x},{y}", "x,y,z\n"), "line 2, column 3"),
        (table(above="0.5 mm,0.5 mm,0.5 mm\n"), "line 1, column 1"),
        pytest.param("a b\n" * 1001 + "1 2\n" * 2000, "limit of 1,000 lines", id="endless title"),
        (table(above=",0,1\n", points=GRID), "line 1, column 1: This cell is empty"),
        (table("p{i},{x},{y},{z}", "p,,0.5,0.5\n"), "line 1, column 2"),
        ("name,label\na,1\nb,2", "No column holds coordinates"),
        ("x,y,z\n", "no points"),
        (" \n# nothing\n", "no points"),
        pytest.param("\n" * (10**6 + 1), "1,000,000 lines", id="endless table"),
        pytest.param("1," * 10**5 + "1", "100,000 columns", id="endless row"),
        (np.array2string(PLAIN, threshold=5), "line 4"),
        pytest.param("1," * 10**6 + "1", "limit of 2,000,000 characters", id="endless line"),
    ],
)
def test_what_cannot_be_read_without_guessing_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        parse_points(text)


@quick
@given(
    points=arrays(float, array_shapes(min_dims=2, max_dims=2), elements=st.floats(-1e300, 1e300)),
    separator=st.sampled_from([",", ";", "\t", " ", ", "]),
    decimal=st.sampled_from(".,"),
    newline=st.sampled_from(["\n", "\r\n", "\n\n"]),
    title=st.sampled_from(["", "Points\n", "# Points\n"]),
    labelled=st.booleans(),
)
def test_any_points_survive_any_layout(points, separator, decimal, newline, title, labelled):
    decimal = "." if "," in separator or points.shape[1] == 1 else decimal
    rows = [[f"x{axis}" for axis in range(points.shape[1])] + ["label"] * labelled]
    rows += [[f"{value:.17e}".replace(".", decimal) for value in row] + ["1"] * labelled for row in points]
    text = title + newline.join(map(separator.join, rows))
    last = f"row {text.count(chr(10)) + 1}"  # it may happen to be the sum of the others
    np.testing.assert_array_equal(parse_points(text, keep=last), points)


@quick
@given(
    row=st.integers(0, 7),
    column=st.integers(0, 2),
    cell=st.sampled_from(["", "nan", "-inf", "NA", "?", "abc", "1.2.3", "1_0", "#DIV/0!"]),
    separator=st.sampled_from(",;\t"),
    header=st.booleans(),
)
def test_one_bad_cell_anywhere_is_found(row, column, cell, separator, header):
    cells = PLAIN.astype(str)
    cells[row, column] = cell
    text = "\n".join(map(separator.join, [list("xyz")] * header + cells.tolist()))
    with pytest.raises(ValueError, match=f"line {row + header + 1}, column {column + 1}"):
        parse_points(text)


@quick
@given(st.lists(st.sampled_from([*'01,;\t \n\n"#.-xy', "id", "nan", "0,1", "2.5", "\x0c"])).map("".join))
def test_any_text_gives_points_or_a_plain_message(text):
    try:
        points, message = parse_points(text), None
    except ValueError as error:
        points, message = None, str(error)
    if message:
        assert message.startswith(("At line", "There are no points"))
    else:
        assert points.ndim == 2
        assert points.size
        assert np.isfinite(points).all()


def test_a_long_table_is_read_whole_and_a_late_fault_has_its_line():
    points = np.random.default_rng(0).normal(size=(10_000, 3))
    lines = table("p{i};{x};{y};{z}", "# title\n\nname;x;y;z\n", points=points).replace(".", ",").split("\n")
    np.testing.assert_array_equal(parse_points("\n".join(lines)), points)
    lines[9000] = "p;1;;2"
    with pytest.raises(ValueError, match="line 9001, column 3"):
        parse_points("\n".join(lines))


@pytest.mark.parametrize("cell", ["true", "null", "[1]", "1],[2", "1 2", '"1,2"', "1,2"])
@pytest.mark.parametrize("separator", ",;")
def test_the_fast_route_lets_no_odd_cell_through(cell, separator):
    with pytest.raises(ValueError, match="line 9"):
        parse_points(table(below="0.5,0.5,").replace(",", separator) + cell)


def test_a_table_with_too_many_numbers_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_NUMBERS", PLAIN.size - 1)
    with pytest.raises(ValueError, match="limit of 23 numbers"):
        parse_points(table())


def test_a_title_in_another_code_page_does_no_harm(tmp_path):
    (tmp_path / "a.csv").write_text(table(above="Größe\n"), encoding="cp1252")
    np.testing.assert_array_equal(read_points(tmp_path / "a.csv"), PLAIN)


@pytest.mark.parametrize("array", [PLAIN.astype(np.float32), np.asfortranarray(PLAIN, ">f8"), GRID])
def test_npy_keeps_its_exact_values(array, tmp_path):
    np.save(tmp_path / "a.npy", array)
    points = read_points(tmp_path / "a.npy")
    assert type(points) is np.ndarray
    np.testing.assert_array_equal(points, array.astype(np.float64), strict=True)


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (PLAIN[0], r"shape \(3,\)"),
        (PLAIN[:0], r"shape \(0, 3\)"),
        (PLAIN * 1j, "complex128"),
        (np.where(PLAIN == 0.723, np.nan, PLAIN), "row 3, column 3, nan"),
    ],
)
def test_npy_that_is_not_points_is_refused(array, message, tmp_path):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(ValueError, match=message):
        read_points(tmp_path / "a.npy")


def test_a_pickle_is_never_run(tmp_path):
    class Marker:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    np.save(tmp_path / "a.npy", np.array([[Marker()]]))
    with pytest.raises(ValueError, match="Python objects"):
        read_points(tmp_path / "a.npy")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"", "empty"),
        ("a.csv", bytes(range(256)), "binary"),
        ("a.txt", table().encode("utf-16"), "UTF-16.*Save it as CSV"),
        ("a.npy", (FILES / "rows.npy").read_bytes()[:-8], "cut short"),
        ("a.npy", (FILES / "rows.npy").read_bytes()[:40], "cut short"),
        ("a.npy", b"1,2\n3,4\n5,6\n", "not a whole NPY"),
        *[(name, b"PK", "cut short, damaged") for name in ("a.mat", "a.npz", "a.XLSX")],
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_files_are_refused(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=f"{name}: .*{message}"):
        read_points(tmp_path / name)


def test_missing_files_folders_and_oversized_files_are_refused(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_MEGABYTES * 10**6 + 1)
    for name, message in [("gone.csv", "No such file"), (".", "folder"), ("huge.csv", "limit of 200 MB")]:
        with pytest.raises(ValueError, match=message):
            read_points(tmp_path / name)
