"""Tells that a PDF's fonts did not say which letters they draw, so that only OCR can read it.

This code blocks: run it in a thread.
"""

import json
import re
from zipfile import ZIP_DEFLATED, ZIP_STORED

from trio_adapter.bundle.streams import substitute
from trio_adapter.bundle.zip_files import DAMAGE, content_of, is_at_root, open_zip
from trio_adapter.causes import errors
from trio_adapter.spool.folders import Checkpoint, Opener
from trio_adapter.units import MIB

_MOST_READ = 256 * MIB  # of the JSON, which is some thousands of pages

# Inside a JSON string every quote is escaped, so this matches the key. It takes the text's start.
_TEXT = re.compile(rb'"text"(?<!\\"text")\s{0,64}:\s{0,64}"((?:[^"\\]|\\u.{4}|\\.){1,2048}+)')
# What Docling writes for such a glyph: a note on it, its name in the font, the replacement
# character, a control code, or a character for private use.
_UNMAPPED = re.compile(
    r"(?i:GLYPH)(?:<|&lt;)[^<>]{0,128}?(?:>|&gt;)|\(cid:\d+\)|/(?:[GgCc]|gid|cid)\d+"
    "|[\ufffd\0-\x08\x0e-\x1b\ue000-\uf8ff\U000f0000-\U0010ffff]"
)


def is_mostly_unmapped(open_result: Opener, checkpoint: Checkpoint) -> bool:
    """False for a broken zip, which the check of the result then reports."""
    tally = _Tally()
    try:
        with open_zip(open_result, checkpoint) as (bundle, _):
            members = [each for each in bundle.infolist() if is_at_root(each, ".json")]
            document = max(members, key=lambda member: member.file_size)
            # zipfile inflates the other methods in steps of any size.
            if document.compress_type not in {ZIP_STORED, ZIP_DEFLATED}:
                return False
            read = 0
            for chunk in substitute(content_of(bundle, document), _TEXT, tally.add):
                if (read := read + len(chunk)) > _MOST_READ:
                    break
    except (*DAMAGE, OSError, errors.InvalidResult):
        return False
    return 2 * tally.garbled > tally.characters


class _Tally:
    def __init__(self) -> None:
        self.characters = self.garbled = 0

    def add(self, escaped: bytes) -> bytes:
        text = json.loads(f'"{escaped.decode(errors="ignore")}"')
        text, unmapped = _UNMAPPED.subn("\ufffd", text)
        words = text.split()
        self.characters += sum(map(len, words))
        if unmapped:
            self.garbled += sum(map(len, filter(_is_garbled, words)))
        return escaped


def _is_garbled(word: str) -> bool:
    """Docling takes most glyph numbers for letters, and only the spaces then show as unmapped.

    So a few such glyphs spoil their word, unless they only lead it, as a bullet does.
    """
    return 10 * word.count("\ufffd", 1 if len(word) > 1 else 0) >= len(word)
