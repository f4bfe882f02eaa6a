"""References to cells, such as `B7` and `$A$1:$C$9`."""

import re
from functools import cache

from trio_adapter.prepare.sheets.limits import LAST_COLUMN, LAST_ROW
from trio_adapter.prepare.sheets.model import Area

_AREA = re.compile(r"([A-Z]{0,3})(\d{0,7})(?::([A-Z]{0,3})(\d{0,7}))?")


@cache
def column_of(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number


def area_of(reference: str | None) -> Area | None:
    """Whole rows and columns, such as `A:C`, reach to the sheet's edge."""
    if not reference or not (found := _AREA.fullmatch(reference.replace("$", "").upper())):
        return None
    left, top = found[1], found[2]
    right, bottom = (left, top) if found[3] is None else (found[3], found[4])
    return Area(
        int(top or 1),
        column_of(left) or 1,
        int(bottom or LAST_ROW),
        column_of(right) or LAST_COLUMN,
    )
