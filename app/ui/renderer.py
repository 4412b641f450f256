"""Painting page items with OpenGL 3.3."""

import ctypes
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from OpenGL import GL
from OpenGL.GL.shaders import compileProgram, compileShader

from ...geometry.arrays import Floats
from ..picture.ordering import back_to_front
from ..picture.primitives import (
    DASH,
    DASH_GAP,
    MARKER_OUTLINE,
    MARKER_RIM,
    RING_WIDTH,
    Faces,
    Item,
    Markers,
    Picture,
    Segments,
    Surface,
)
from . import shaders
from .glyph_atlas import ATLAS_SIZE, GlyphAtlas

_DEPTH_STEP = 8192  # pixels
_CROWDED = 600  # nodes: among so many lines a seam cannot be seen, and a second pass would be felt
_QUADS_AT_ONCE = 2**14  # their corners are numbered in 16 bits
_QUAD_CORNERS = (4 * np.arange(_QUADS_AT_ONCE)[:, None] + (0, 1, 2, 2, 1, 3)).astype(np.uint16)

Rows = NDArray[np.float32]
PixelBox = tuple[int, int, int, int]  # left, top, right, bottom


@dataclass(frozen=True)
class _Program:
    handle: int
    layout: int
    of_quads: bool
    uniforms: dict[str, int]


# Sources, the floats in each attribute, and whether a row is a whole quad.
_KINDS = {
    "faces": (shaders.FACES, (3, 4), False),
    "segments": (shaders.SEGMENTS, (3, 3, 4), True),
    "markers": (shaders.MARKERS, (3, 4), True),
    "sprites": (shaders.SPRITES, (4, 2, 4), True),
}


class Renderer:
    """Belongs to the OpenGL context that is current when it is made."""

    def __init__(self) -> None:
        self.atlas = GlyphAtlas()
        self._buffer, self._corners = GL.glGenBuffers(2)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self._corners)
        GL.glBufferData(GL.GL_ARRAY_BUFFER, _QUAD_CORNERS.nbytes, _QUAD_CORNERS, GL.GL_STATIC_DRAW)
        self._texture = None
        self._programs: dict[tuple[str, ...], _Program] = {}
        self._to_clip = (1.0, 1.0, 1.0)
        self._background = (1.0, 1.0, 1.0)
        self._scale = 1.0

    def release(self) -> None:
        """Contexts share these, so they would outlive this one."""
        GL.glDeleteBuffers(2, [self._buffer, self._corners])
        if self._texture is not None:
            GL.glDeleteTextures([self._texture])
        for program in self._programs.values():
            GL.glDeleteProgram(program.handle)
            GL.glDeleteVertexArrays(1, [program.layout])

    def paint(
        self,
        items: list[Item],
        sprites: Rows,
        *,
        box: PixelBox,
        size: tuple[int, int],
        scale: float,
        picture: Picture,
    ) -> None:
        """Repaint one box of a viewport. `scale` is in device pixels for each point."""
        background, by_depth = picture.theme.background, picture.surface is Surface.SPACE
        depth = max((np.abs(item.vertices[:, 2]).max() for item in items if by_depth), default=0.0)
        # Coarse, so that a patch settles near ties in depth as the whole picture did.
        reach = _DEPTH_STEP * (scale * (1.05 * depth + 250) // _DEPTH_STEP + 1)
        self._to_clip = (2 / size[0], -2 / size[1], -by_depth / reach)
        self._background, self._scale = (background[0], background[1], background[2]), scale
        GL.glEnable(GL.GL_SCISSOR_TEST)
        GL.glScissor(box[0], size[1] - box[3], box[2] - box[0], box[3] - box[1])
        GL.glClearColor(*background)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT | (GL.GL_DEPTH_BUFFER_BIT if by_depth else 0))
        GL.glEnable(GL.GL_BLEND)
        GL.glBlendFuncSeparate(GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA, GL.GL_ZERO, GL.GL_ONE)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self._buffer)
        if by_depth:
            self._by_depth(items, len(picture.nodes) > _CROWDED)
        else:
            self._in_order(items)
        self._sprites(sprites)
        GL.glDisable(GL.GL_SCISSOR_TEST)

    def _in_order(self, items: list[Item], *options: str) -> None:
        for item in items:
            if isinstance(item, Segments):
                self._segments(item, options)
            elif isinstance(item, Markers):
                self._markers(item)
            else:
                self._faces([item])

    def _by_depth(self, items: list[Item], crowded: bool) -> None:
        self._in_order([item for item in items if isinstance(item, Segments) and item.backdrop])
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glDepthFunc(GL.GL_LEQUAL)
        # Only a line's core hides things: its soft rim would leave a pale seam in whatever lies behind it.
        lines: list[Item] = [item for item in items if isinstance(item, Segments) and not item.backdrop]
        if not crowded:
            GL.glColorMask(False, False, False, False)
            self._in_order(lines, "CORE")
            GL.glColorMask(True, True, True, True)
        GL.glDepthMask(crowded)
        self._in_order(lines)
        GL.glDepthMask(GL.GL_TRUE)
        self._in_order([item for item in items if isinstance(item, Markers)])
        # Faces hide nothing, and lie just behind their own outlines.
        GL.glDepthMask(GL.GL_FALSE)
        GL.glEnable(GL.GL_POLYGON_OFFSET_FILL)
        GL.glPolygonOffset(1.5, 1.0)
        if faces := back_to_front([item for item in items if isinstance(item, Faces)]):
            self._faces(faces)
        GL.glDisable(GL.GL_POLYGON_OFFSET_FILL)
        GL.glDepthMask(GL.GL_TRUE)
        GL.glDisable(GL.GL_DEPTH_TEST)

    def _rows(self, positions: Floats, colours: Floats) -> Rows:
        rows = np.empty((len(positions), positions.shape[1] + 4), dtype=np.float32)
        np.multiply(positions, self._scale, out=rows[:, :-4], casting="same_kind")
        rows[:, -4:] = colours
        return rows

    def _faces(self, batches: list[Faces]) -> None:
        faces = Faces.joined(batches)
        triangles, owners = faces.polygons.triangles()
        self._draw(("faces",), self._rows(triangles.reshape(-1, 3), faces.colours_of(np.repeat(owners, 3))))

    def _segments(self, item: Segments, options: tuple[str, ...]) -> None:
        scale = self._scale
        pen = (item.width * scale, item.tapered, DASH * scale, (DASH + DASH_GAP) * scale)
        kind = ("segments", *options, *["DASHED"] * item.dashed)
        self._draw(kind, self._rows(item.ends.reshape(-1, 6), item.colours), pen)

    def _markers(self, item: Markers) -> None:
        outer = item.size / 2 * self._scale
        if item.ring:
            pen = (outer, outer - RING_WIDTH * self._scale, 0.0, 0.0)
        else:
            inner = outer * (1 - 2 * MARKER_OUTLINE) if item.hollow else -1.0
            pen = (outer, inner, 1.0, MARKER_RIM * item.size * self._scale)
        self._draw(("markers",), self._rows(item.vertices, item.colours), pen)

    def _sprites(self, sprites: Rows) -> None:
        if not len(sprites):
            return
        if self._texture is None:
            self._texture = GL.glGenTextures(1)
            GL.glBindTexture(GL.GL_TEXTURE_2D, self._texture)
            GL.glTexImage2D(
                GL.GL_TEXTURE_2D, 0, GL.GL_RG8, ATLAS_SIZE, ATLAS_SIZE, 0, GL.GL_RG, GL.GL_UNSIGNED_BYTE, None
            )
            for setting in (GL.GL_TEXTURE_MIN_FILTER, GL.GL_TEXTURE_MAG_FILTER):
                GL.glTexParameteri(GL.GL_TEXTURE_2D, setting, GL.GL_NEAREST)
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._texture)
        GL.glPixelStorei(GL.GL_UNPACK_ALIGNMENT, 2)
        for left, top, pixels in self.atlas.take_new():
            height, width, _ = pixels.shape
            GL.glTexSubImage2D(
                GL.GL_TEXTURE_2D, 0, left, top, width, height, GL.GL_RG, GL.GL_UNSIGNED_BYTE, pixels.tobytes()
            )
        self._draw(("sprites",), sprites)

    def _draw(self, kind: tuple[str, ...], rows: Rows, pen: tuple[float, ...] | None = None) -> None:
        if kind not in self._programs:
            self._programs[kind] = _built(*kind)
            GL.glBindBuffer(GL.GL_ELEMENT_ARRAY_BUFFER, self._corners)
        program = self._programs[kind]
        GL.glUseProgram(program.handle)
        GL.glBindVertexArray(program.layout)
        GL.glUniform3f(program.uniforms["to_clip"], *self._to_clip)
        GL.glUniform3f(program.uniforms["background"], *self._background)
        if pen is not None:
            GL.glUniform4f(program.uniforms["pen"], *pen)
        if not program.of_quads:
            _upload(rows)
            GL.glDrawArrays(GL.GL_TRIANGLES, 0, len(rows))
            return
        # A copy for each corner: software renderers take twice as long over instances.
        for start in range(0, len(rows), _QUADS_AT_ONCE):
            quads = rows[start : start + _QUADS_AT_ONCE]
            _upload(quads.repeat(4, axis=0))
            GL.glDrawElements(GL.GL_TRIANGLES, 6 * len(quads), GL.GL_UNSIGNED_SHORT, None)


def _upload(rows: Rows) -> None:
    GL.glBufferData(GL.GL_ARRAY_BUFFER, rows.nbytes, rows, GL.GL_STREAM_DRAW)


def _built(kind: str, *options: str) -> _Program:
    (vertex, fragment), attributes, of_quads = _KINDS[kind]
    head = "#version 330 core\n" + "".join(f"#define {option}\n" for option in options)
    layout = GL.glGenVertexArrays(1)
    GL.glBindVertexArray(layout)
    for location, floats in enumerate(attributes):
        offset = ctypes.c_void_p(4 * sum(attributes[:location]))
        GL.glEnableVertexAttribArray(location)
        GL.glVertexAttribPointer(location, floats, GL.GL_FLOAT, False, 4 * sum(attributes), offset)
    handle = compileProgram(
        compileShader(head + shaders.VERTEX_HEAD + vertex, GL.GL_VERTEX_SHADER),
        compileShader(head + shaders.FRAGMENT_HEAD + fragment, GL.GL_FRAGMENT_SHADER),
        validate=False,
    )
    uniforms = {name: GL.glGetUniformLocation(handle, name) for name in ("to_clip", "background", "pen")}
    return _Program(handle, layout, of_quads, uniforms)
