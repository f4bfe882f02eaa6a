"""Writing to a terminal."""

import re

CLEAR_LINE = "\r\x1b[K"


def harmless(text: str) -> str:
    """Control characters in a name must not act on the terminal, nor start a line of their own."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)
