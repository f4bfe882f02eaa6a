"""One section of a format that shows a number in digits."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from typing import NamedTuple

from trio_adapter.prepare.sheets.formats.general import exact, general
from trio_adapter.prepare.sheets.formats.tokens import NotUnderstoodError, literal

_PADDING = {"0": "0", "?": " ", "#": ""}  # what each place shows if there is no digit for it
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)
_FRACTION = re.compile(r"(?P<above>[0#?]+)/(?P<below>[1-9]\d*|[0#?]+)")


class Shown(NamedTuple):
    text: str  # without a sign
    is_zero: bool = False
    rounded_to: str | None = None  # its digits, if they are not the whole value


class Digits:
    """Places for the digits before a decimal point, with any text between them."""

    def __init__(self, tokens: list[str]) -> None:
        places = [index for index, token in enumerate(tokens) if token in _PADDING]
        first, end = (places[0], places[-1] + 1) if places else (len(tokens), len(tokens))
        self._before, self._after = _text(tokens[:first]), _text(tokens[end:])
        self._is_grouped = "," in tokens[first:end]
        inner = [token for token in tokens[first:end] if token != ","]
        self._padding = [_PADDING[token] for token in inner if token in _PADDING]
        self._between = [""]  # the text before each place
        for token in inner:
            if token in _PADDING:
                self._between.append("")
            else:
                self._between[-1] += literal(token)
        self._is_divided = any(self._between)
        self.count = len(places)

    def show(self, digits: str) -> str:
        digits = digits.lstrip("0")
        missing = max(self.count - len(digits), 0)
        if self._is_divided:
            over = max(len(digits) - self.count, 0) + 1  # The first place takes all that are over.
            filled = [*self._padding[:missing], *filter(None, [digits[:over], *digits[over:]])]
            digits = "".join(map(str.__add__, self._between, filled))
        else:
            digits = "".join(self._padding[:missing]) + digits
            if self._is_grouped and len(digits) > 3:
                digits = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", digits)
        return self._before + digits + self._after


class Decimals:
    """Such as `#,##0.00 "kr"`, `0.0%` or `000-00-0000`."""

    def __init__(self, tokens: list[str]) -> None:
        whole, fraction = _cut(tokens, ".")
        self._point = "." if "." in tokens else ""
        self._whole = Digits(whole)
        self._fraction = [each if each in _PADDING else [_text([each])] for each in fraction]
        self._places = sum(token in _PADDING for token in fraction)
        self._unit = Decimal(1).scaleb(-self._places)
        thousands = sum(map(len, re.findall(r"(?<=[0#?.]),+(?![,0#?])", _outline(tokens))))
        self._power = 2 * tokens.count("%") - 3 * thousands
        self.whole_places = self._whole.count

    def show(self, size: float) -> Shown:
        return self.show_exactly(exact(size).scaleb(self._power))

    def rounded(self, number: Decimal) -> Decimal:
        return _ROUNDING.quantize(number, self._unit)

    def show_exactly(self, number: Decimal) -> Shown:
        rounded = self.rounded(number)
        whole, _, fraction = f"{rounded:f}".partition(".")
        needed, decimals = iter(fraction.rstrip("0")), ""
        for piece in self._fraction:
            decimals += next(needed, _PADDING[piece]) if isinstance(piece, str) else piece[0]
        text = self._whole.show(whole) + self._point + decimals
        is_whole = rounded == number or abs(rounded - number) * 10**10 < number
        return Shown(text, not rounded, None if is_whole else whole + fraction)


class Scientific:
    """Such as `0.00E+00`. With `##0.0E+0` the exponent is a multiple of three."""

    def __init__(self, tokens: list[str], mark: str) -> None:
        mantissa, exponent = _cut(tokens, mark)
        self._mantissa, self._exponent, self._mark = Decimals(mantissa), Digits(exponent), mark

    def show(self, size: float) -> Shown:
        number, step = exact(size), max(self._mantissa.whole_places, 1)
        power = number.adjusted() // step * step
        if self._mantissa.rounded(number.scaleb(-power)) >= 10**step:
            power += step
        shown = self._mantissa.show_exactly(number.scaleb(-power))
        sign = "-" if power < 0 else self._mark[1].strip("-")
        exponent = self._mark[0] + sign + self._exponent.show(str(abs(power)))
        return shown._replace(text=shown.text + exponent)


class Fractions:
    """Such as `# ?/?` or `?/16`."""

    def __init__(self, tokens: list[str], found: re.Match[str]) -> None:
        self._whole = Digits(tokens[: found.start()])
        self._after = _text(tokens[found.end() :])
        self._fixed = int(found["below"]) if found["below"].strip("0#?") else None
        self._largest = 10 ** len(found["below"]) - 1

    def show(self, size: float) -> Shown:
        if below := self._fixed:
            above = int(size * below + 0.5)
        else:
            above, below = Fraction(size).limit_denominator(self._largest).as_integer_ratio()
        whole, rest = divmod(above, below) if self._whole.count else (0, above)
        if rest or not self._whole.count:
            text = f"{self._whole.show(str(whole))}{rest}/{below}"
        else:
            text = self._whole.show(str(whole)) if whole else "0"
        is_whole = general(above / below) == general(size)
        return Shown(text + self._after, not above, None if is_whole else str(above))


class Words:
    """Text with no places for digits, such as `"-"` or `General "kg"`."""

    def __init__(self, tokens: list[str]) -> None:
        self._pieces = [None if t.lower() in {"general", "@"} else literal(t) for t in tokens]

    def show(self, size: float) -> Shown:
        text = "".join(general(size) if piece is None else piece for piece in self._pieces)
        return Shown(text, is_zero=not text.strip())


def number_section(tokens: list[str]) -> Decimals | Scientific | Fractions | Words:
    if not any(token in _PADDING for token in tokens):
        return Words(tokens)
    if any(token.lower() in {"general", "@"} for token in tokens):
        raise NotUnderstoodError
    if mark := next((token for token in tokens if token.lower() in {"e+", "e-"}), None):
        return Scientific(tokens, mark)
    if found := _FRACTION.search(_outline(tokens)):
        return Fractions(tokens, found)
    return Decimals(tokens)


def _outline(tokens: list[str]) -> str:
    """One character for each token, so that a pattern finds tokens and never quoted text."""
    return "".join(token if len(token) == 1 else " " for token in tokens)


def _cut(tokens: list[str], mark: str) -> tuple[list[str], list[str]]:
    index = tokens.index(mark) if mark in tokens else len(tokens)
    return tokens[:index], tokens[index + 1 :]


def _text(tokens: list[str]) -> str:
    return "".join(literal(token) for token in tokens if token != ",")
