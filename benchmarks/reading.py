"""Reading and writing data, against numpy, pandas, scipy, h5py and networkx.

python benchmarks/reading.py
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import conescope
import h5py
import networkx
import numpy as np
import pandas
from common import against, gaussian_cloud, milliseconds, one_thread, print_table
from scipy.io import loadmat, savemat

TARGET = 2
PEERS = (("a.csv", "pandas.read_csv"), ("a.mat", "scipy.io.loadmat"))
SHAPES = ((100, 3), (100_000, 3), (2000, 500))


def best_time(action, runs=3):
    """Processor time, with that of the child process in which a MAT file or a workbook is read."""

    def now():
        if sys.platform == "win32":
            return time.perf_counter()
        import resource

        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    times = []
    while len(times) < runs or sum(times) < 0.1:
        start = now()
        action()
        times.append(now() - start)
    return min(times)


def row(job, ours, peers):
    own = best_time(ours)
    times = {name: best_time(action) for name, action in peers.items()}
    others = "; ".join(f"{name} {milliseconds(each)}" for name, each in times.items())
    return job, milliseconds(own), others, against(min(times.values()) / own, TARGET)


def frame_of(points):
    frame = pandas.DataFrame(points).add_prefix("x")
    frame.insert(0, "name", [f"p{index}" for index in range(len(points))])
    return frame.assign(label=np.arange(len(points)) % 3)


def read_hdf5(file):
    with h5py.File(file) as root:
        return root["X"][()].T


def files(points, folder):
    """Each kind of file once it is written, with its peers."""
    file = folder / "a.csv"
    np.savetxt(file, points, "%.17g", ",")
    loadtxt = {"loadtxt": lambda: np.loadtxt(file, delimiter=",")}
    bare = loadtxt | {"pandas": lambda: pandas.read_csv(file, header=None)}
    yield "CSV, 17 digits", file, bare
    np.savetxt(file, points, "%.6f", ",")
    yield "CSV, 6 decimals", file, bare
    np.savetxt(file, points)
    yield (
        "savetxt",
        file,
        {"loadtxt": lambda: np.loadtxt(file), "pandas": lambda: pandas.read_csv(file, header=None, sep=" ")},
    )
    frame_of(points).to_csv(file, index=False)
    yield "CSV, names, labels", file, {"pandas": lambda: pandas.read_csv(file)}
    np.save(file := folder / "a.npy", points)
    yield "NPY", file, {"numpy.load": lambda: np.load(file)}
    savemat(file := folder / "a.mat", {"X": points}, do_compression=True)
    yield "MAT 7", file, {"loadmat": lambda: loadmat(file)}
    with h5py.File(file, "w", userblock_size=512) as root:
        root.create_dataset("X", data=points.T, compression="gzip")
    yield "MAT 7.3", file, {"h5py": lambda: read_hdf5(file)}
    if points.size < 500_000:
        frame_of(points[:10_000]).to_excel(file := folder / "a.xlsx", index=False)
        engines = ("openpyxl", "calamine")
        peers = {
            f"pandas, {each}": lambda each=each: pandas.read_excel(file, engine=each) for each in engines
        }
        yield "XLSX, up to 10,000 rows", file, peers


def reading(folder):
    for count, dimension in SHAPES:
        points = gaussian_cloud(count, dimension)
        for kind, file, peers in files(points, folder):
            read = lambda file=file: conescope.read_points(file, points_in="rows")  # noqa: E731
            np.testing.assert_allclose(read()[:10_000], points[:10_000], atol=1e-6)
            yield row(f"{kind}, {count:,} × {dimension}", read, peers)


def process(folder, *arguments):
    return lambda: subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True)


def peer_process(folder, name, peer):
    return process(folder, "-c", f"import {peer.rpartition('.')[0]}; {peer}('{name}')")


def starting(folder):
    """A new process that reads a small file, which is what a script's user waits for."""
    points = gaussian_cloud(300, 50)
    frame_of(points).to_csv(folder / "a.csv", index=False)
    savemat(folder / "a.mat", {"X": points}, do_compression=True)
    for name, peer in PEERS:
        ours = process(folder, "-c", f"import conescope; conescope.read_points('{name}')")
        yield row(name[2:].upper(), ours, {peer: peer_process(folder, name, peer)})


def commands(folder):
    """A whole `conescope solve`, beside a Python that only reads the file."""
    command = ["-c", "from conescope.app.cli import program; program()", "solve", "--json"]
    for count in (100, 100_000):
        points = gaussian_cloud(count, 3)
        frame_of(points).to_csv(folder / "a.csv", index=False)
        savemat(folder / "a.mat", {"X": points}, do_compression=True)
        for name, peer in PEERS:
            job = f"{name[2:].upper()}, {count:,} × 3"
            yield row(job, process(folder, *command, name), {peer: peer_process(folder, name, peer)})


def writing(folder):
    solution = conescope.solve(gaussian_cloud(10_000, 3))
    matrix, file = solution.coefficients.tocoo(), folder / "out.csv"
    edges = pandas.DataFrame({"source": matrix.row, "target": matrix.col, "coefficient": matrix.data})
    graph = networkx.from_scipy_sparse_array(matrix, create_using=networkx.DiGraph)
    for axis, values in zip("xyz", solution.points.T.tolist(), strict=True):
        networkx.set_node_attributes(graph, dict(enumerate(values)), axis)
    yield row(
        "Points as CSV",
        lambda: conescope.export(solution, file, table="points"),
        {
            "savetxt": lambda: np.savetxt(file, solution.points, "%.17g", ","),
            "pandas": lambda: pandas.DataFrame(solution.points).to_csv(file, index=False),
        },
    )
    yield row(
        "Edges as CSV",
        lambda: conescope.export(solution, file),
        {"pandas": lambda: edges.to_csv(file, index=False)},
    )
    file = folder / "out.graphml"
    yield row(
        "GraphML",
        lambda: conescope.export(solution, file),
        {"networkx": lambda: networkx.write_graphml(graph, file)},
    )


def main():
    os.environ["OMP_NUM_THREADS"] = "1"
    header = ("File", "conescope, ms", "Peers, ms", "Against the fastest")
    with tempfile.TemporaryDirectory() as name, one_thread():
        print_table("Reading", header, reading(Path(name)))
        print_table("Starting Python and reading 300 × 50", header, starting(Path(name)))
        print_table("A whole conescope solve, against only reading", header, commands(Path(name)))
        print_table("Writing the graph of 10,000 points in 3D", header, writing(Path(name)))


if __name__ == "__main__":
    main()
