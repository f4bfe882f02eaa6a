"""One section of a format that shows a date, a time or a duration."""

import re
from datetime import date, timedelta
from itertools import takewhile

from trio_adapter.prepare.sheets.formats.tokens import NotUnderstoodError, literal

_FIELD = re.compile(r"y+|m+|d+|h+|s+|\[(h+|m+|s+)]|am/pm|a/p|上午/下午", re.IGNORECASE)
_OTHER_CALENDARS = set("abegABEG")  # such as an era, or a weekday in Japanese
_SECONDS = {"h": 3600, "m": 60, "n": 60, "s": 1}  # Here "n" is a minute, and "m" a month.
_NAMES = {"mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A", "y": "%y", "yy": "%y"}
_DAY = 86_400
_FALSE_LEAP_DAY = 60  # Excel counts a 29 February 1900.
DAY_ZERO = date(1899, 12, 30)
DAY_ZERO_OF_MACS = date(1904, 1, 1)


def is_date(tokens: list[str]) -> bool:
    """Beside places for digits, letters are a unit that was not put in quotes: `0.00 USD`."""
    before_a_point = takewhile(lambda token: token != ".", tokens)  # A second may have decimals.
    if any(token in {"0", "#", "?"} or token.lower() == "general" for token in before_a_point):
        return False
    return any(_FIELD.fullmatch(token) or token in _OTHER_CALENDARS for token in tokens)


class Dates:
    def __init__(self, tokens: list[str], day_zero: date) -> None:
        self._day_zero = day_zero
        self._pieces: list[tuple[str, str]] = []  # a field, or else text
        self._decimals = 0
        for token, following in zip(tokens, [*tokens[1:], ""], strict=True):
            if token == "0" and self._pieces and self._pieces[-1][0] == ".":
                self._decimals += 1
            elif token in {"0", "#", "?", "@"} or token in _OTHER_CALENDARS:
                raise NotUnderstoodError
            elif _FIELD.fullmatch(token) or (token, following) == (".", "0"):
                self._pieces.append((token.lower(), token))
            else:
                self._pieces.append(("", literal(token)))
        self._tell_minutes_from_months()
        fields = {field for field, _ in self._pieces if field}
        self._has_twelve_hours = bool(fields & {"am/pm", "a/p", "上午/下午"})
        self.is_duration = any(field[0] == "[" for field in fields)
        self.has_date = any(field[0] in "ymd" for field in fields)

    def _tell_minutes_from_months(self) -> None:
        at = [index for index, (field, _) in enumerate(self._pieces) if field]
        units = ["", *(self._pieces[index][0].lstrip("[")[0] for index in at), ""]
        for index, before, after in zip(at, units, units[2:], strict=False):
            field, token = self._pieces[index]
            if field in {"m", "mm"} and (before == "h" or after == "s"):
                self._pieces[index] = "n" * len(field), token

    def show(self, days: float) -> str:
        scale = 10**self._decimals
        seconds, fraction = divmod(int(days * _DAY * scale + 0.5), scale)
        return "".join(
            self._field(field, text, seconds, fraction) if field else text
            for field, text in self._pieces
        )

    def _field(self, field: str, token: str, seconds: int, fraction: int) -> str:
        hour = seconds // 3600 % 24
        match field[0]:
            case ".":
                return f".{fraction:0{self._decimals}}"
            case "[":
                return str(seconds // _SECONDS[field[1]]).zfill(len(field) - 2)
            case "a" | "上":
                return ("AM/PM" if field == "am/pm" else token).split("/")[hour >= 12]
            case "h":
                number = (hour % 12 or 12) if self._has_twelve_hours else hour
            case "n" | "s":
                number = seconds // _SECONDS[field[0]] % 60
            case _:
                return _part_of(self._date(seconds // _DAY), field)
        return str(number).zfill(min(len(field), 2))

    def _date(self, days: int) -> date:
        is_early = self._day_zero == DAY_ZERO and days < _FALSE_LEAP_DAY
        return self._day_zero + timedelta(days + is_early)


def _part_of(day: date, field: str) -> str:
    if field == "mmmmm":
        return day.strftime("%B")[0]
    if name := _NAMES.get(field[:4]):
        return day.strftime(name)
    return str({"y": day.year, "m": day.month, "d": day.day}[field[0]]).zfill(min(len(field), 2))
