"""What the name of a column says about it."""

import re
from functools import lru_cache

_ASIDE = re.compile(
    r"#|no|nr|unnamed \d+|point|sample|row|obs|y (true|pred)|(ground ?)?truth|gt|gnd"
    r"|date|datum|time( ?stamp)?"
    r"|(?![xyz] component)(.* )?(id|idx|index|number|name|label|class|cluster|group|component|subspace"
    r"|category|species|target|type|status|colou?r|note|comment|description)(e?s)?"
)
# The surest first: `cluster` may as well be some program's result.
_LABELS = tuple(
    map(
        re.compile,
        (
            r"(ground ?)?truth|gt|gnd|y true|(true|gt) (label|class|cluster|group)(e?s)?",
            r"(label|class|target|species|subspace)(e?s)?( (id|idx|index|number|name|label)s?)?",
            r"(?!pred)(.* )?(label|class|cluster|group|category|type)(e?s)?( (id|idx|index|number|name)s?)?",
        ),
    )
)
_NAME = re.compile(r"((point|sample|row|file) ?)?(name|id)s?|point|sample")
_AXIS = re.compile(r"[a-z]|[a-z]* ?\d+")
_SUMMARY = re.compile(
    r"((grand|sub|col|column|row) ?)?(totals?|sums?|means?|average|avg|median|centroid|std|stdev)"
    r"|totale?|totaal|su?omm?[ae]|summ?[ae]|gesamt(summe)?|mittelwert|moyenne|promedio|σ|итого|合計|合计|平均"
)
_STATISTIC = re.compile(
    rf"{_SUMMARY.pattern}|count|n|min(imum)?|max(imum)?|sd|st(an)?d(ard)?( ?dev(iation)?)?|var(iance)?|range"
)
_UNIT = re.compile(r"[(\[].*")


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """The name in lower-case words, without a unit: `PointID` is `point id`, and `X (mm)` is `x`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _UNIT.sub("", name[:100]))
    return " ".join(re.findall(r"[^\W_]+|#", words)).lower()


def is_aside(name: str) -> bool:
    """Whether it names a column that is about the points but is no coordinate: an index, a name, a label."""
    return bool(_ASIDE.fullmatch(plain_name(name)))


def label_rank(name: str) -> int | None:
    """How surely it names true labels, from 0 for the surest; None if it does not."""
    return next((rank for rank, pattern in enumerate(_LABELS) if pattern.fullmatch(plain_name(name))), None)


def is_name(name: str) -> bool:
    """Whether it names the points' own names."""
    return bool(_NAME.fullmatch(plain_name(name.rpartition(".")[2])))


def is_axis(name: str) -> bool:
    """Whether it is named as coordinates are: x, b, V1, dim_2, 0."""
    return bool(_AXIS.fullmatch(plain_name(name))) and not is_aside(name)


def may_be_measured(name: str) -> bool:
    """Whether a name that sets a column aside could as well be a quantity's: NO, or Reynolds number."""
    return is_aside(name) and not re.fullmatch(
        r"date|datum|time.*|unnamed.*|(.* )?(id|name)", plain_name(name)
    )


def is_summary(name: str) -> bool:
    """Whether it names totals or means."""
    return _is_worded(name, _SUMMARY)


def is_statistic(name: str) -> bool:
    """Whether it could name a summary, though `Max` may as well be anybody."""
    return _is_worded(name, _STATISTIC)


def _is_worded(name: str, words: re.Pattern[str]) -> bool:
    """An apostrophe marks a name that only looks so. Most names end in a digit, which is quick to see."""
    return not (name.startswith("'") or name[-1:].isdigit()) and bool(words.fullmatch(plain_name(name)))
