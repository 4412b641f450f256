"""A step's text: paragraphs with maths between dollar signs, and tags between double square brackets."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from ..stage import Term, parse_term
from .claims import CLAIMS
from .situation import Situation, Unavailable
from .values import VALUES

ROLES = ("claim", "when", "goal")
_DOLLAR = re.compile(r"(?<!\\)\$")

_TAG = re.compile(r"\[\[([^\[\]]*)\]\]")
_NAME = re.compile(r"([-−]?)([A-Za-z])([1-9][0-9]{0,6})")


class Tone(Enum):
    PLAIN = auto()
    STATEMENT = auto()  # set off, as a theorem is
    TASK = auto()
    DONE = auto()  # a task that is met
    WITHDRAWN = auto()  # in place of a paragraph that is not true of the points on show


@dataclass(frozen=True)
class Passage:
    tone: Tone
    text: str


@dataclass(frozen=True)
class Quote:
    """A live value or, with a `letter`, the name of a point or of something that belongs to it."""

    term: Term
    letter: str
    in_maths: bool

    def written(self, now: Situation) -> str:
        arguments = now.arguments(self.term)
        if self.letter:
            text = now.name(arguments[0], self.letter)
        else:
            text = VALUES[self.term.form].write(now, *arguments)
        return "{" + text.replace("$", "") + "}" if self.in_maths else text


@dataclass(frozen=True)
class Condition:
    role: str
    term: Term
    wanted: bool

    def holds(self, now: Situation) -> bool:
        return bool(CLAIMS[self.term.form].decide(now, *now.arguments(self.term))) == self.wanted

    def denial(self, now: Situation) -> str:
        """What is so instead."""
        arguments, named = now.arguments(self.term), len(self.term.points)
        return CLAIMS[self.term.form].said(
            not self.wanted, *map(now.name, arguments[:named]), *arguments[named:]
        )


@dataclass(frozen=True)
class Paragraph:
    pieces: tuple[str | Quote, ...]
    conditions: tuple[Condition, ...]
    set_off: bool

    def terms(self) -> Iterator[Term]:
        return (each.term for each in (*self.pieces, *self.conditions) if not isinstance(each, str))

    def filled(self, write: Callable[[Quote], str]) -> str:
        text = "".join(piece if isinstance(piece, str) else write(piece) for piece in self.pieces)
        return " ".join(text.split())

    def unmet(self, role: str, now: Situation) -> Condition | None:
        return next((each for each in self.conditions if each.role == role and not each.holds(now)), None)


def split_paragraphs(text: str) -> list[str]:
    return [part.strip() for part in re.split(r"\n\s*\n", text) if part.strip()]


@lru_cache(maxsize=256)
def paragraphs(text: str) -> tuple[Paragraph, ...]:
    """Raises ValueError, with the cause as a clause."""
    return tuple(_paragraph(" ".join(part.split())) for part in split_paragraphs(text))


def _paragraph(source: str) -> Paragraph:
    pieces: list[str | Quote] = []
    conditions = []
    in_maths = False
    for place, part in enumerate(_TAG.split(source.removeprefix(">"))):
        if place % 2 == 0:
            if "[[" in part:
                raise ValueError(f"the tag at “{part[part.index('[[') :][:30]}” has no ]] to close it")
            in_maths ^= len(_DOLLAR.findall(part)) % 2 == 1
            pieces.append(part)
        elif (words := part.split()) and words[0] in ROLES:
            wanted = words[1:2] != ["not"]
            phrase = " ".join(words[1 if wanted else 2 :])
            conditions.append(Condition(words[0], parse_term(phrase, CLAIMS, "claim"), wanted))
        else:
            pieces.append(_quote(part.strip(), in_maths))
    if in_maths:
        raise ValueError(f"a $ is not closed in the paragraph “{source[:30]}…” (write \\$ for a dollar sign)")
    return Paragraph(tuple(pieces), tuple(conditions), source.startswith(">"))


def _quote(phrase: str, in_maths: bool) -> Quote:
    if name := _NAME.fullmatch(phrase):
        return Quote(Term("POINT", (int(name[3]) * (-1 if name[1] else 1),)), name[2], in_maths)
    term = parse_term(phrase, VALUES, "value")
    if in_maths and VALUES[term.form].in_words:
        raise ValueError(f"[[{phrase}]] is in words, so it cannot stand between dollar signs")
    return Quote(term, "", in_maths)


def read(text: str, now: Situation) -> list[Passage]:
    """The text as it is true of the points on show."""
    passages = (_passage(paragraph, now) for paragraph in paragraphs(text))
    kept: list[Passage] = []
    for passage in passages:
        if passage and passage.text and not (passage.tone is Tone.WITHDRAWN and passage in kept):
            kept.append(passage)
    return kept


def _passage(paragraph: Paragraph, now: Situation) -> Passage | None:
    try:
        if paragraph.unmet("when", now):
            return None
        if broken := paragraph.unmet("claim", now):
            raise Unavailable(broken.denial(now))
        tone = Tone.STATEMENT if paragraph.set_off else Tone.PLAIN
        if any(condition.role == "goal" for condition in paragraph.conditions):
            tone = Tone.TASK if paragraph.unmet("goal", now) else Tone.DONE
        return Passage(tone, paragraph.filled(lambda quote: quote.written(now)))
    except Unavailable as cause:
        return Passage(Tone.WITHDRAWN, f"This part does not apply now: {cause}. Reset restores the step.")
