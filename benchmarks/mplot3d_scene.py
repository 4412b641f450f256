"""The sphere figure as matplotlib's mplot3d draws it most cheaply: one collection of each kind.

Its sides are straight where ours are curved, which is less work. The holes come from conescope.
"""

import conescope
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from mpl_toolkits.mplot3d.art3d import Poly3DCollection

_DPI = 100
_BLUE = "#0072b2"


def draw(solution, width_px, height_px):
    """The 2n outlined triangles, the holes and the 2n points of a 3D solution, on an Agg canvas."""
    count = len(solution.points)
    directions = solution.points / np.linalg.norm(solution.points, axis=1, keepdims=True)
    signed = np.concatenate([directions, -directions])
    corners = [each for index in range(count) if len(each := solution.signed_neighbours(index)) == 3]
    triangles = signed[np.array(corners)]
    figure = Figure((width_px / _DPI, height_px / _DPI), dpi=_DPI)
    FigureCanvasAgg(figure)
    axes = figure.add_axes((0, 0, 1, 1), projection="3d", proj_type="ortho")
    holes = [hole.corners for hole in conescope.residual_holes(solution)]
    axes.add_collection3d(Poly3DCollection(holes, facecolor="#faed8f", linewidth=0))
    axes.add_collection3d(
        Poly3DCollection(
            np.concatenate([triangles, -triangles]), facecolor=(_BLUE, 0.15), edgecolor=_BLUE, linewidth=0.3
        )
    )
    axes.scatter(*signed.T, s=3, color=_BLUE, linewidth=0)
    axes.set(xlim=(-1, 1), ylim=(-1, 1), zlim=(-1, 1))
    axes.set_box_aspect((1, 1, 1), zoom=1.5)
    axes.set_axis_off()
    axes.view_init(20, 32)
    return figure
