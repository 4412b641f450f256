"""A page as TikZ.

Text is left to TeX, so that it is in the paper's own fonts, only where it is plain words or everyday maths.
Anything else is drawn as outlines, so no label can ever run as a command.
"""

import re
from collections.abc import Iterator

import numpy as np

from ..picture.labels import HALO
from ..picture.primitives import DASH, DASH_GAP
from .marks import CLOSE, CUBIC, DECIMALS, LINE, MOVE, QUADRATIC, Colour, Dots, Mark, Page, Shape, Text

# pdflatex holds a whole picture in its fixed memory. These are the words that each thing takes there.
_WORDS_AVAILABLE = 2_350_000
_WORDS_A_PATH, _WORDS_A_VERTEX, _WORDS_A_DOT = 190, 42, 600

_GREEK = (
    "alpha beta gamma delta epsilon varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
_SIGNS = "pm mp times cdot leq geq neq approx in cap cup subset infty ell prime ast circ ldots to sin cos"
_SYMBOL = rf"\\(?:{'|'.join(f'{_GREEK} {_SIGNS}'.split())})(?![A-Za-z])"
_ATOM = rf"(?:[A-Za-z0-9 +\-=<>()\[\],.;:/|*]|{_SYMBOL})"
_STYLED = rf"\\(?:mathbf|mathrm|mathit|mathsf|mathcal|hat|bar|tilde|vec|sqrt)\{{{_ATOM}+\}}"
_SCRIPT = rf"[_^](?:[A-Za-z0-9]|\{{(?:{_ATOM}|{_STYLED}|_[A-Za-z0-9])+\}})"
_MATHS = re.compile(rf"(?:{_ATOM}|{_STYLED}|{_SCRIPT})+")
_PLAIN = re.compile(r"[A-Za-z0-9 .,;:()\[\]+=/*@-]")
_ESCAPES = {
    **{sign: "\\" + sign for sign in "&%#_"},
    **{sign: f"${sign}$" for sign in "<>|"},
    "−": "$-$",
    "°": r"$^\circ$",
    "’": "'",
    "-": "-{}",
}


def document(page: Page) -> str:
    """One page of just the figure's size. It needs only LaTeX's base and TikZ."""
    paper = f"papersize={{{_number(page.width)}bp,{_number(page.height)}bp}},margin=0pt"
    return "\n".join(
        [
            r"\RequirePackage{fix-cm}",
            r"\documentclass{article}",
            rf"\usepackage[{paper}]{{geometry}}",
            r"\usepackage{tikz}",
            r"\pagestyle{empty}",
            r"\begin{document}",
            r"\noindent\smash{\raisebox{\dimexpr\topskip-\height}{\rlap{%",
            picture(page) + "}}}",
            r"\end{document}",
            "",
        ]
    )


def picture(page: Page) -> str:
    marks = [mark for layer in page.layers for mark in layer.marks]
    if (words := sum(map(_words, marks))) > _WORDS_AVAILABLE:
        raise ValueError(
            f"This drawing is too large for TeX: it needs about {words / _WORDS_AVAILABLE:.1f} times the "
            "memory that pdflatex has. Write a PDF and include that, or show fewer layers."
        )
    writer = _Writer()
    frame = f"(0,0) rectangle {_spot(page.width, page.height)};"
    body = [rf"\useasboundingbox {frame}"]
    if page.background:
        body.append(rf"\fill[{writer.paint(page.background)}] {frame}")
    for layer in page.layers:
        lines = [line for mark in layer.marks for line in writer.lines(mark)]
        if layer.clip:
            clip = rf"\clip {_spot(*layer.clip[:2])} rectangle {_spot(*layer.clip[2:])};"
            lines = [r"\begin{scope}", clip, *lines, r"\end{scope}"]
        body += lines
    colours = [rf"\definecolor{{cs{code}}}{{HTML}}{{{code}}}" for code in writer.codes]
    opening = r"\begin{tikzpicture}[x=1bp,y=-1bp,line join=round,inner sep=0pt]"
    return "\n".join([opening, *colours, _NARROWED, *body, r"\end{tikzpicture}%", ""])


# TeX's fonts may be wider than those that the lines were broken for.
_NARROWED = r"\def\csfit#1#2{\sbox0{#2}\ifdim\wd0>#1bp\resizebox{#1bp}{\height}{\usebox0}\else\usebox0\fi}"


def tex_of(text: Text) -> str | None:
    """TeX that prints just this text; None where that is not certain."""
    parts = []
    for run in text.lettering.runs:
        if run.is_maths and _MATHS.fullmatch(run.text[1:-1]):
            parts.append(run.text)
        elif not run.is_maths and all(sign in _ESCAPES or _PLAIN.match(sign) for sign in run.text):
            parts.append(run.text.translate(str.maketrans(_ESCAPES)))
        else:
            return None
    return "".join(parts)


def _words(mark: Mark) -> int:
    if isinstance(mark, Dots):
        return _WORDS_A_DOT * len(mark.centres)
    if isinstance(mark, Text):
        outlines = _words(mark.outlines())
        return 3 * outlines if tex_of(mark) is None else 5 * _WORDS_A_PATH
    return _WORDS_A_PATH + _WORDS_A_VERTEX * len(mark.codes)


def _number(value: float) -> str:
    return f"{round(value, DECIMALS) + 0.0:g}"


def _spot(x: float, y: float) -> str:
    return f"({_number(x)},{_number(y)})"


class _Writer:
    def __init__(self) -> None:
        self.codes: dict[str, None] = {}

    def paint(self, colour: Colour, role: str = "fill") -> str:
        code = bytes(round(255 * channel) for channel in colour[:3]).hex().upper()
        self.codes[code] = None
        return f"{role}=cs{code}" + f",{role} opacity={colour[3]:g}" * (colour[3] < 1)

    def lines(self, mark: Mark) -> Iterator[str]:
        if isinstance(mark, Shape):
            yield self._shape(mark)
        elif isinstance(mark, Dots):
            options = [self.paint(mark.fill)] if mark.fill else []
            if mark.outline:
                options += [self.paint(mark.outline, "draw"), f"line width={_number(mark.width)}bp"]
            for x, y in mark.centres.tolist():
                yield rf"\path[{','.join(options)}] {_spot(x, y)} circle ({_number(mark.radius)}bp);"
        else:
            yield from self._text(mark)

    def _shape(self, shape: Shape) -> str:
        options = [self.paint(shape.colour, "draw" if shape.width else "fill")]
        options += [f"line width={_number(shape.width)}bp"] * bool(shape.width)
        options += [f"dash pattern=on {DASH:g}bp off {DASH_GAP:g}bp"] * shape.dashed
        options += ["line cap=round"] * shape.round_ends
        return rf"\path[{','.join(options)}] {''.join(_steps(shape))};"

    def _text(self, text: Text) -> Iterator[str]:
        tex, (low, high) = tex_of(text), (text.lettering.low * text.size, text.lettering.high * text.size)
        if text.halo:
            rim = HALO * text.size / 2
            corners = (
                _spot(text.left + low[0] - rim, text.baseline - low[1] + rim),
                _spot(text.left + high[0] + rim, text.baseline - high[1] - rim),
            )
            rounding = f"rounded corners={_number(2 * rim)}bp"
            yield rf"\path[{self.paint(text.halo)},{rounding}] {corners[0]} rectangle {corners[1]};"
        if tex is None:
            yield self._shape(text.outlines())
            return
        anchor, left = ("base", text.left + high[0] / 2) if text.centred else ("base west", text.left)
        font = rf"\fontsize{{{_number(text.size)}bp}}{{{_number(text.size)}bp}}\selectfont"
        options = f"anchor={anchor},{self.paint(text.colour, 'text')}"
        fitted = rf"\csfit{{{_number(high[0] + 0.6 * text.size)}}}{{{font} {tex}}}"
        yield rf"\node[{options}] at {_spot(left, text.baseline)} {{{fitted}}};"


def _steps(shape: Shape) -> Iterator[str]:
    steps = zip(shape.vertices.tolist(), shape.codes.tolist(), strict=True)
    here = [0.0, 0.0]
    for count, (spot, code) in enumerate(steps):
        if code == QUADRATIC:
            end = next(steps)[0]
            first, second = ((np.array([here, end]) + np.multiply(spot, 2)) / 3).tolist()
        elif code == CUBIC:
            first, second, end = spot, next(steps)[0], next(steps)[0]
        else:
            end = spot
        if code in (QUADRATIC, CUBIC):
            yield f"..controls{_spot(*first)}and{_spot(*second)}..{_spot(*end)}"
        else:
            yield {MOVE: " " + _spot(*end), LINE: "--" + _spot(*end), CLOSE: "--cycle"}[code]
        here = end
        if count % 8 == 7:
            yield "\n"
