"""Reading figures back with other people's programs: Poppler, librsvg and pdflatex."""

import io
import subprocess

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter

DPI = 216


def output_of(*command, cwd=None):
    done = subprocess.run(list(map(str, command)), capture_output=True, cwd=cwd, check=False)
    assert done.returncode == 0, (done.stdout[-1500:] + done.stderr).decode(errors="replace")
    return done.stdout


def compiled(path):
    """The PDF that pdflatex makes of a document."""
    flags = ["-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "-jobname=typeset"]
    output_of("pdflatex", *flags, path.name, cwd=path.parent)
    return path.with_name("typeset.pdf")


def rasterised(path, dpi=DPI, smoothing="default"):
    """RGB rows of a PDF, SVG or TeX file at this resolution, or of a PNG as it is."""
    if path.suffix == ".tex":
        path = compiled(path)
    if path.suffix == ".pdf":
        path = io.BytesIO(
            output_of("pdftocairo", "-png", "-singlefile", "-r", dpi, "-antialias", smoothing, path, "-")
        )
    elif path.suffix == ".svg":
        path = io.BytesIO(output_of("rsvg-convert", "-d", dpi, "-p", dpi, "-b", "white", path))
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB")).astype(int)


def unlike(first, second):
    """The share of pixels that differ visibly, once differences of smoothing are blurred away."""
    assert np.abs(np.subtract(first.shape, second.shape)).max() <= 1
    rows, columns, _ = np.minimum(first.shape, second.shape)
    difference = (first[:rows, :columns] - second[:rows, :columns]).astype(float)
    return float((np.abs(gaussian_filter(difference, (2, 2, 0))).max(axis=2) > 16).mean())


def words_in(pdf):
    return " ".join(output_of("pdftotext", "-raw", pdf, "-").decode().split())
