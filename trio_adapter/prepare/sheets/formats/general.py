"""A number without a format, and beside one that hides too much of it."""

from decimal import Decimal

_TYPED_DIGITS = 13  # A number with more is taken for the result of a calculation.
_SHOWN_DIGITS = 10  # as in a column that is wide enough
_FEWEST_DIGITS = 3
_NOISE = 1e-12


def exact(value: float) -> Decimal:
    """Spreadsheets trust 15 digits of a binary number."""
    return Decimal(f"{value:.15g}")


def general(value: float) -> str:
    """Without binary noise. Unlike Excel it writes a long number out, as it may be an id."""
    size = abs(value)
    if size >= 1e21 or 0 < size < 1e-9:
        return f"{value:.6G}"
    if value % 1 == 0:
        return f"{Decimal(repr(value)):.0f}" if value else "0"
    number = exact(value)
    if len(number.as_tuple().digits) > _TYPED_DIGITS:
        decimals = _SHOWN_DIGITS - max(number.adjusted() + 1, 1)
        number = round(number, max(decimals, 2, 5 - number.adjusted()))
    return f"{number.normalize():f}"


def with_stored_value(text: str, digits: str, value: float) -> str:
    """For a `text` that rounds the value to `digits`. 0.004 shown as 0.00 would be false."""
    is_enough = len(digits.lstrip("0")) >= _FEWEST_DIGITS
    return text if is_enough or abs(value) < _NOISE else f"{text} ({general(value)})"
