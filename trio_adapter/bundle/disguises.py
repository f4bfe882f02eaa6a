"""Changes back the characters that `prepare/` has sent through Docling as stand-ins."""

import json
import re
from collections.abc import Iterable, Iterator

from trio_adapter.bundle.streams import substitute
from trio_adapter.stand_ins import STAND_INS

_IN_UTF8 = {stand_in.encode(): character.encode() for character, stand_in in STAND_INS.items()}
_ESCAPED = {
    json.dumps(stand_in).strip('"').encode(): json.dumps(character).strip('"').encode()
    for character, stand_in in STAND_INS.items()
}
_ORIGINALS = _IN_UTF8 | _ESCAPED
_STAND_IN, _ESCAPE = (re.compile(b"|".join(map(re.escape, each))) for each in (_IN_UTF8, _ESCAPED))
_IN_TEXT = re.compile(b"(%s)" % _STAND_IN.pattern)
# An escaped backslash is matched too, so that what follows it does not pass for an escape.
_IN_JSON = re.compile(rb"(\\\\|%s|%s)" % (_STAND_IN.pattern, _ESCAPE.pattern))
_LONGEST = max(map(len, _ORIGINALS))


class Disguises:
    """It must watch the JSON first."""

    def __init__(self) -> None:
        self.are_present = False

    def watch(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        tail = b""
        for chunk in chunks:
            seam = tail + chunk[:_LONGEST]
            self.are_present = self.are_present or _has_one(seam) or _has_one(chunk)
            tail = (tail + chunk[-_LONGEST:])[-_LONGEST:]
            yield chunk

    def restore(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        return substitute(chunks, _IN_TEXT, _original) if self.are_present else chunks

    def restore_json(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        return substitute(chunks, _IN_JSON, _original) if self.are_present else chunks


def _has_one(text: bytes) -> bool:
    return bool(_STAND_IN.search(text) or _ESCAPE.search(text))


def _original(found: bytes) -> bytes:
    return _ORIGINALS.get(found, found)
