"""Plots of the experiments, as the bytes of a PDF, SVG or PNG file. The same results give the same bytes."""

import io
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter, PercentFormatter

from ...geometry.arrays import Floats, Indices
from ...geometry.counterexample import Interval, disconnected_range, paper_range
from ...solver.experiments import PhaseDiagram, Robustness
from ..picture.lettering import TYPESETTING, font
from ..picture.theme import LIGHT, hex_code, rgba

_UNDATED: dict[str, dict[str, Any]] = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}, ".png": {}}
_MARKERS = "osD^vP<"
SUFFIXES = tuple(_UNDATED)
MAX_CURVES = 24

_INK = hex_code(LIGHT.ink)
_PALETTE = [hex_code(colour) for colour in LIGHT.components]
_BAND = hex_code(LIGHT.faded(LIGHT.components[0], 0.16))
_SHARP: dict[str, Any] = {"color": _PALETTE[0], "linewidth": 0.8}
_PAPER: dict[str, Any] = {"color": _PALETTE[1], "linewidth": 0.9, "linestyle": (0, (2.6, 1.6))}
_SHARE_LABEL, _SHARE_LIMITS = "Disconnected trials", (-0.03, 1.03)
_MOST_VECTOR_DOTS = 20_000
_MOST_LABELLED_ROWS = 20
_PAGE_WIDTH, _COLUMN_WIDTH = 6.5, 3.4  # inches

_STYLE = {
    "font.family": font(9).get_family(),
    "font.size": 9,
    "mathtext.fontset": font(9).get_math_fontfamily(),
    "axes.titlesize": 9,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "xtick.minor.width": 0.4,
    "grid.color": hex_code(LIGHT.grey(0.1)),
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.4,
    "pdf.fonttype": 42,
    "svg.hashsalt": "conescope",
    **dict.fromkeys(("text.color", "axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"), _INK),
}


def phase_chart(diagrams: Sequence[PhaseDiagram], suffix: str) -> bytes:
    """A panel for each diagram: a dot for each measurement, over the two predicted intervals."""
    return _chart(lambda figure: _draw_phases(figure, diagrams), suffix)


def robustness_chart(curves: Mapping[str, Robustness], suffix: str) -> bytes:
    """The share of disconnected trials against the jitter. Keys name the curves, and may hold maths."""
    return _chart(lambda figure: _draw_robustness(figure, curves), suffix)


def _chart(draw: Callable[[Figure], None], suffix: str) -> bytes:
    file = io.BytesIO()
    with TYPESETTING, matplotlib.style.context(["default", _STYLE]):
        figure = Figure(layout="constrained")
        draw(figure)
        figure.savefig(file, format=suffix[1:], dpi=300, metadata=_UNDATED[suffix])
    return file.getvalue()


def _draw_phases(figure: Figure, diagrams: Sequence[PhaseDiagram]) -> None:
    rows = [min(len(diagram.ms), 30) + 2 for diagram in diagrams]
    figure.set_size_inches(_PAGE_WIDTH, 0.75 + sum(0.3 + 0.15 * count for count in rows))
    panels = figure.subplots(len(diagrams), sharex=True, squeeze=False, height_ratios=rows)[:, 0]
    dots: dict[str, Line2D] = {}
    for axes, diagram in zip(panels, diagrams, strict=True):
        dots |= _draw_phase(axes, diagram)
    panels[-1].set_xlabel(r"Offset $\delta$")
    handles = [
        *(dots[label] for label in sorted(dots)),
        Patch(facecolor=_BAND, edgecolor=_SHARP["color"], linewidth=0.8, label="Sharp interval"),
        Line2D([], [], label="Interval of Nasihatkon and Hartley", **_PAPER),
    ]
    figure.legend(handles=handles, loc="outside upper center", ncols=len(handles))


def _draw_phase(axes: Axes, diagram: PhaseDiagram) -> dict[str, Line2D]:
    """Returns a legend entry for each kind of dot drawn."""
    order = diagram.ms.argsort()
    ms, counts = diagram.ms[order], diagram.components[order]
    size = float(np.clip(min(260 / len(diagram.deltas), 200 / len(ms)), 0.8, 4))
    kinds = [
        ("1 component", counts == 1, "o", hex_code(LIGHT.grey(0.38)), 0.55),
        ("2 components", counts == 2, "o", _PALETTE[0], 1.0),
        ("3 or more", counts > 2, "s", _INK, 1.0),
    ]
    entries = {}
    for label, cells, marker, colour, scale in kinds:
        rows, columns = cells.nonzero()
        style: dict[str, Any] = {"marker": marker, "color": colour, "linestyle": "", "markeredgewidth": 0}
        if rows.size:
            as_image = counts.size > _MOST_VECTOR_DOTS
            axes.plot(
                diagram.deltas[columns], rows, markersize=size * scale, rasterized=as_image, zorder=3, **style
            )
            entries[label] = Line2D([], [], markersize=4 * scale, label=label, **style)
    # The measurements set the range, so that a sweep across one end of an interval fills the plot.
    axes.margins(x=0.015)
    axes.set_xlim(axes.get_xlim())
    low, high, heights = _staircase(ms, disconnected_range)
    axes.fill_betweenx(heights, low, high, color=_BAND, linewidth=0)
    axes.plot(*_outline(low, high, heights), **_SHARP)
    axes.plot(*_outline(*_staircase(ms, paper_range)), **_PAPER)
    labelled = range(0, len(ms), -(-len(ms) // _MOST_LABELLED_ROWS))
    axes.set_yticks(labelled, [str(ms[row]) for row in labelled])
    axes.set_ylim(-0.5, len(ms) - 0.5)
    axes.set_ylabel("Steps in half a ring, $m$" if len(ms) > 7 else "$m$")
    axes.set_title(f"$d = {diagram.d}$", loc="left", pad=3)
    return entries


def _staircase(ms: Indices, interval: Callable[[int], Interval | None]) -> tuple[Floats, Floats, Floats]:
    """The interval's two ends, and the height, at the bottom and the top of each row that has one."""
    corners = [
        (*ends, row + side)
        for row, m in enumerate(ms.tolist())
        if (ends := interval(m))
        for side in (-0.5, 0.5)
    ]
    low, high, heights = np.reshape(corners, (-1, 3)).T
    return low, high, heights


def _outline(low: Floats, high: Floats, heights: Floats) -> tuple[Floats, Floats]:
    return np.r_[low[::-1], high], np.r_[heights[::-1], heights]


def _draw_robustness(figure: Figure, curves: Mapping[str, Robustness]) -> None:
    axes = figure.subplots()
    jitters = np.unique(np.concatenate([result.jitters for result in curves.values()]))
    counts = sorted({result.components.shape[1] for result in curves.values()})
    note = f"{' or '.join(f'{count:,}' for count in counts)} trials, 95% intervals"
    if len(jitters) == 1:
        _draw_shares(axes, curves)
        figure.set_size_inches(_COLUMN_WIDTH * 1.4, 0.8 + 0.22 * len(curves))
        note = rf"Jitter $\sigma$ = {jitters[0]:g}; {note}"
    else:
        _draw_curves(axes, curves)
        _scale_jitter_axis(axes, jitters)
        if len(curves) == 1:
            figure.set_size_inches(_COLUMN_WIDTH, 2.5)
            axes.set_title(next(iter(curves)), loc="left", fontsize=8)
        else:
            figure.set_size_inches(_PAGE_WIDTH, max(2.8, 0.18 * len(curves)))
            figure.legend(loc="outside right center")
    axes.set_title(note, loc="right", fontsize=7, color=hex_code(LIGHT.grey(0.7)))
    axes.set_axisbelow(True)


def _draw_curves(axes: Axes, curves: Mapping[str, Robustness]) -> None:
    for k, (name, result) in enumerate(curves.items()):
        order = result.jitters.argsort()
        jitters, shares = result.jitters[order], result.disconnected_share[order]
        colour, marker = _PALETTE[k % len(_PALETTE)], _MARKERS[k % len(_MARKERS)]
        low, high = _wilson_interval(shares, result.components.shape[1])
        axes.vlines(jitters, low, high, color=hex_code(LIGHT.faded(rgba(colour), 0.5)), linewidth=0.7)
        axes.plot(jitters, shares, color=colour, marker=marker, markersize=3, linewidth=1, label=name)
    axes.set(xlabel=r"Jitter $\sigma$ of each coordinate", ylabel=_SHARE_LABEL, ylim=_SHARE_LIMITS)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y")


def _draw_shares(axes: Axes, curves: Mapping[str, Robustness]) -> None:
    """With one jitter there are no curves to follow, so each result gets a row."""
    for row, result in enumerate(curves.values()):
        share = result.disconnected_share.mean(keepdims=True)
        axes.hlines(row, *_wilson_interval(share, result.components.size), color=_PALETTE[0], linewidth=0.8)
        axes.plot(share, row, "o", color=_PALETTE[0], markersize=3.5)
    axes.set_yticks(range(len(curves)), list(curves))
    axes.set(xlabel=_SHARE_LABEL, xlim=_SHARE_LIMITS, ylim=(len(curves) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="x")


def _scale_jitter_axis(axes: Axes, jitters: Floats) -> None:
    """Logarithmic, unless that would lose a jitter of 0 or the jitters span less than a factor of ten."""
    if 0 < 10 * jitters.min() <= jitters.max():
        axes.set_xscale("log")
        if jitters.max() <= 300 * jitters.min():
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
            axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
            axes.xaxis.set_minor_formatter(NullFormatter())
    else:
        axes.xaxis.set_major_locator(MaxNLocator(5))


def _wilson_interval(shares: Floats, trials: int) -> tuple[Floats, Floats]:
    """A 95% interval for each probability, which keeps a width at shares of 0 and 1."""
    weight = 1.96**2 / trials
    centres = (shares + weight / 2) / (1 + weight)
    radii = np.sqrt(weight * shares * (1 - shares) + weight**2 / 4) / (1 + weight)
    return centres - radii, centres + radii
