"""Picks the section of a format that applies to a value, and shows the value with it."""

import operator
import re
from collections.abc import Callable
from datetime import date

from trio_adapter.prepare.sheets.formats.dates import DAY_ZERO, Dates, is_date
from trio_adapter.prepare.sheets.formats.general import general, with_stored_value
from trio_adapter.prepare.sheets.formats.numbers import number_section
from trio_adapter.prepare.sheets.formats.tokens import NotUnderstoodError, literal, sections_of

ISO_DATE, ISO_TIME = "yyyy-mm-dd", "hh:mm:ss"

_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?\d*\.?\d+)]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
# These follow the settings of the reader's computer, whatever the rest of the code says.
_SYSTEM_DATE = re.compile(r"\[\$-(F800|x-sysdate)]", re.IGNORECASE)
_OTHER_CALENDAR = re.compile(r"\[\$[^]-]*-[0-9a-f]*(?!0[01])[0-9a-f]{2}[0-9a-f]{4}]", re.IGNORECASE)

Test = Callable[[float], bool]


class Section:
    def __init__(self, tokens: list[str], applies: Test, day_zero: date) -> None:
        self.applies = applies
        self._style = Dates(tokens, day_zero) if is_date(tokens) else number_section(tokens)
        self.has_date = isinstance(self._style, Dates) and self._style.has_date
        # A section that is for negative numbers alone has its own way to show the sign.
        self.shows_minus = applies(0) or applies(1e300) or applies(1e-300)

    def show(self, value: float) -> str:
        minus = "-" if value < 0 and self.shows_minus else ""
        if isinstance(self._style, Dates):
            if value < 0 and self.has_date:
                return general(value)
            return minus + self._style.show(abs(value))
        text, is_zero, digits = self._style.show(abs(value))
        text = text if is_zero else minus + text.lstrip()
        return text if digits is None else with_stored_value(text, digits, value)


class NumberFormat:
    """One that is not understood leaves the bare value, and a date in ISO's order."""

    def __init__(self, code: str, day_zero: date = DAY_ZERO) -> None:
        sections = sections_of(code or "General")
        has_text_section = len(sections) > 3 or "@" in sections[-1]
        for_text = sections.pop() if has_text_section else ["@"]
        try:
            if _SYSTEM_DATE.search(code) or _OTHER_CALENDAR.search(code):
                raise NotUnderstoodError
            self._sections = _numeric_sections(sections[:3], day_zero)
            self._text_pieces = [None if each == "@" else literal(each) for each in for_text]
        except NotUnderstoodError:
            self._sections = _numeric_sections(_plainest(sections), day_zero)
            self._text_pieces = [None]
        self.has_date = any(section.has_date for section in self._sections)
        self._is_general = code.lower() in {"general", ""}

    def show(self, value: float) -> str:
        for section in () if self._is_general else self._sections:
            if section.applies(value):
                try:
                    return " ".join(section.show(value).split())
                except ArithmeticError:  # such as a date after the year 9999
                    break
        return general(value)

    def show_text(self, text: str) -> str:
        if self._text_pieces == [None]:
            return text
        return "".join(text if piece is None else piece for piece in self._text_pieces).strip()


def _plainest(sections: list[list[str]]) -> list[list[str]]:
    if not sections or not is_date(sections[0]):
        return []
    letters = {token[0].lower() for token in sections[0]}
    fields = [ISO_DATE if "d" in letters else "yyyy-mm"] if letters & {"y", "e", "d"} else []
    fields += [ISO_TIME] if "h" in letters else []
    return sections_of(" ".join(fields)) if fields else []


def _numeric_sections(sections: list[list[str]], day_zero: date) -> list[Section]:
    stated = list(map(_condition, sections))
    usual: list[Test] = [lambda value: True] * 3
    if len(sections) > 1:
        usual[0] = (lambda value: value > 0) if len(sections) > 2 else (lambda value: value >= 0)
    if len(sections) > 2 or not any(stated):
        usual[1] = lambda value: value < 0
    return [
        Section(tokens, condition or otherwise, day_zero)
        for tokens, condition, otherwise in zip(sections, stated, usual, strict=False)
    ]


def _condition(tokens: list[str]) -> Test | None:
    if not (found := next(filter(None, map(_CONDITION.fullmatch, tokens)), None)):
        return None
    compare, bound = _COMPARISONS[found[1]], float(found[2])
    return lambda value: bool(compare(value, bound))
