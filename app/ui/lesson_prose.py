"""A step's text with its maths, set as large as fits."""

import math
from dataclasses import dataclass
from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from ..export.prose import WORD
from ..picture.lettering import Lettering, typeset
from ..picture.theme import Theme, hex_code
from ..scene.lessons.text import Passage, Tone
from .appearance import colour_of
from .glyph_atlas import outline_path
from .session import Session

# In font sizes.
_LEADING = 1.3
_ASCENT = 0.93
_SPACE = 0.28
_PARAGRAPH_GAP = 0.55
_PADDING = 0.4
_WEIGHT = 0.014  # unhinted outlines look thin on a screen

_LEADS = {Tone.TASK: r"$\mathbf{Try\ it.}$", Tone.DONE: r"$\checkmark\,\mathbf{Done.}$"}

Typeset = list[tuple[Passage, list[Lettering]]]


def typeset_words(passages: list[Passage]) -> Typeset:
    """The slow part, which any thread can do."""
    return [
        (passage, [typeset(word) for word in WORD.findall(f"{_LEADS.get(passage.tone, '')} {passage.text}")])
        for passage in passages
    ]


@dataclass(frozen=True)
class _Block:
    tone: Tone
    box: QRectF
    words: list[tuple[Lettering, float, QPointF]]  # each with its size and the start of its baseline


def _laid_out(text: Typeset, width: float, size: float) -> list[_Block]:
    blocks, top = [], 0.0
    for passage, letterings in text:
        inset = _PADDING * size * (passage.tone is not Tone.PLAIN)
        first, last = 1.5 * inset, max(width - inset, 1.5 * inset + 1)
        words, left, baseline = [], first, top + inset + _ASCENT * size
        for lettering in letterings:
            extent = float(lettering.high[0])
            fitting = min(size, (last - first) / max(extent, 1e-9))  # a formula too long for a line shrinks
            if left > first and left + fitting * extent > last:
                left, baseline = first, baseline + _LEADING * size
            words.append((lettering, fitting, QPointF(left, baseline)))
            left += fitting * extent + _SPACE * size
        bottom = baseline + (_LEADING - _ASCENT) * size + 0.7 * inset
        blocks.append(_Block(passage.tone, QRectF(0, top, width, bottom - top), words))
        top = bottom + _PARAGRAPH_GAP * size
    return blocks


@lru_cache(maxsize=600)
def _image(lettering: Lettering, size: float, colour: str, ratio: float) -> tuple[QImage, QPointF]:
    """A word, and where its top left corner lies from the start of its baseline."""
    scale = size * ratio
    left, top = math.floor(lettering.low[0] * scale) - 1, math.floor(-lettering.high[1] * scale) - 1
    width, height = (math.ceil(extent * scale) + 3 for extent in lettering.high - lettering.low)
    image = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(colour), _WEIGHT * scale))
        painter.setBrush(QColor(colour))
        painter.drawPath(
            outline_path((lettering.vertices * (scale, -scale) - (left, top)).tolist(), lettering.codes)
        )
    image.setDevicePixelRatio(ratio)
    return image, QPointF(left, top) / ratio


class _Sheet(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.blocks: list[_Block] = []

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, ratio = self.session.theme, self.devicePixelRatioF()
        with QPainter(self) as painter:
            for block in self.blocks:
                self._backing(painter, block, theme)
                ink = hex_code(theme.grey(0.72) if block.tone is Tone.WITHDRAWN else theme.ink)
                for lettering, size, start in block.words:
                    image, corner = _image(lettering, size, ink, ratio)
                    painter.drawImage(QPointF(((start + corner) * ratio).toPoint()) / ratio, image)

    @staticmethod
    def _backing(painter: QPainter, block: _Block, theme: Theme) -> None:
        accents = {
            Tone.STATEMENT: theme.components[0],
            Tone.TASK: theme.focus,
            Tone.DONE: theme.gained,
            Tone.WITHDRAWN: theme.grey(0.5),
        }
        if block.tone in accents:
            painter.fillRect(block.box, colour_of(theme.faded(accents[block.tone], 0.13)))
            painter.fillRect(
                QRectF(0, block.box.top(), 3, block.box.height()), colour_of(accents[block.tone])
            )


class Prose(QScrollArea):
    """Scrolls only where the text does not fit at the smallest of its `sizes`, which are in pixels."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAccessibleName("The step’s text")
        self.sizes = range(15, 21)
        self.font_size = self.sizes[-1]
        self._text: Typeset = []
        self._sheet = _Sheet(session)
        self.setWidget(self._sheet)

    @property
    def passages(self) -> list[Passage]:
        return [passage for passage, _ in self._text]

    def show_text(self, text: Typeset) -> None:
        self._text = text
        self.setAccessibleDescription("\n".join(passage.text for passage in self.passages))
        self.lay_out()

    def lay_out(self) -> None:
        room = self.maximumViewportSize()
        for size in reversed(self.sizes):
            width = room.width() - (size == self.sizes[0]) * self.verticalScrollBar().sizeHint().width()
            blocks = _laid_out(self._text, width, size)
            height = math.ceil(blocks[-1].box.bottom()) if blocks else 0
            if height <= room.height():
                break
        self.font_size, self._sheet.blocks = size, blocks
        self._sheet.resize(width, height)
        self._sheet.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.lay_out()
