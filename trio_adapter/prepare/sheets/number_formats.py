"""The two kinds of Excel format without which a cell means something else: codes and durations.

Docling applies those of dates, percentages and dollars. Any other number keeps all its digits.
"""

import re
from datetime import timedelta
from functools import lru_cache

_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]|[hH]+|[mM]+|[sS]+|\.0+|.', re.DOTALL)
_CONDITION = re.compile(r"\[(<=?|>=?)(\d+)]")
_SECONDS = {"h": 3600, "m": 60, "s": 1}


def shown(value: object, format_: str) -> str | None:
    """None for a cell of any other kind."""
    if isinstance(value, timedelta):
        seconds, sections = value.total_seconds(), _sections(format_)
        if seconds < 0 and sections[1:]:
            return _duration(-seconds, sections[1])
        return "-" * (seconds < 0) + _duration(abs(seconds), sections[0])
    if isinstance(value, bool) or not isinstance(value, int | float) or value < 0 or value % 1:
        return None
    sections = _sections(format_)
    if value == 0 and sections[2:]:
        return None  # zero has a format of its own
    fitting = (section for section in sections if all(_holds(each, value) for each in section))
    return _code(int(value), next(fitting, []))


@lru_cache(maxsize=256)
def _sections(format_: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(format_):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _holds(token: str, value: float) -> bool:
    if not (condition := _CONDITION.fullmatch(token)):
        return True
    sign, bound = condition[1], int(condition[2])
    return "=" in sign if value == bound else (value < bound) == ("<" in sign)


def _literal(token: str) -> str:
    """Brackets hold a colour, a condition or a locale; `_` and `*` only pad."""
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    return {'"': token[1:-1], "\\": token[1:], "[": "", "_": "", "*": ""}.get(token[0], token)


def _code(value: int, tokens: list[str]) -> str | None:
    """Such as a postcode or a part number, whose format may add zeros in front."""
    places = [token for token in tokens if token in {"0", "#"}]
    is_a_quantity = any(token[0] in ".,%?/@" or token[0].isalpha() for token in tokens)
    if is_a_quantity or "0" not in places[:-1]:
        return None
    digits = list(str(value).zfill(len(places) - places.index("0")))
    pieces, left = [], len(places)
    for token in reversed(tokens):
        if token in {"0", "#"}:
            left -= 1
            taken = digits[-1:] if left else digits  # the first place takes all that are over
            digits = digits[: len(digits) - len(taken)]
            pieces.append("".join(taken))
        else:
            pieces.append(_literal(token))
    return "".join(reversed(pieces)).strip()


def _duration(seconds: float, tokens: list[str]) -> str:
    decimals = max((len(token) - 1 for token in tokens if token.startswith(".0")), default=0)
    whole, fraction = divmod(int(seconds * 10**decimals + 0.5), 10**decimals)
    pieces = []
    for token in tokens:
        if unit := re.fullmatch(r"(\[)?(h+|m+|s+)]?", token.lower()):
            count = whole // _SECONDS[unit[2][0]]
            pieces.append(str(count if unit[1] else count % 60).zfill(len(unit[2])))
        else:
            pieces.append(f".{fraction:0{decimals}}" if token[:2] == ".0" else _literal(token))
    return "".join(pieces).strip()
