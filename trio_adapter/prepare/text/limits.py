"""How much text the local Docling takes. The sentence in errors.py names the number."""

import re

from trio_adapter.causes import errors
from trio_adapter.prepare.draft import Draft
from trio_adapter.units import MIB

MOST_TEXT = 16 * MIB

_EMBEDDED_PICTURE = re.compile(rb";base64,[\w+/=]+")


def check_length(draft: Draft) -> None:
    if draft.is_for_local and len(draft.content) > MOST_TEXT:
        pictures = _EMBEDDED_PICTURE.finditer(draft.content)
        size = len(draft.content) - sum(each.end() - each.start() for each in pictures)
        if size > MOST_TEXT:
            raise errors.TooMuchText(detail=f"it has {size} bytes of text")
