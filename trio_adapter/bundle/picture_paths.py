"""Turns a provider's picture paths into names inside the zip, in a stream of JSON or Markdown.

Only the bytes of a reference change. Nothing is parsed whole, so memory stays flat.
"""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from urllib.parse import quote, unquote

from trio_adapter.bundle.streams import substitute

Parts = tuple[str, ...]

# Inside a JSON string every quote is escaped, so this matches the key "uri" and never text.
_JSON_REFERENCE = re.compile(
    rb'"uri"(?<!\\"uri")\s{0,64}:\s{0,64}("(?!data:|https?:)(?:[^"\\]|\\.){1,4096}+")'
)
# A path may hold any parenthesis, so this takes all up to the last one before the next image.
_MARKDOWN_REFERENCE = re.compile(
    rb"!\[[^\[\]\n]{0,256}+\]\(((?!data:|https?:)(?:(?!!\[).){1,4096})\)"
)
_MOST_PARENTHESES = 8  # in a path
_DEEPEST_MATCH = 8  # path segments compared, from the end


class PicturePaths:
    """It must scan the JSON first: in Markdown, only that tells a picture's path from text."""

    def __init__(self, member_names: Iterable[str]) -> None:
        self.need_mending = False
        self._members = set(member_names)
        self._provider_folders: set[Parts] = set()
        self._by_ending: dict[Parts, str | None] = {}  # None where several members end alike
        for name in self._members:
            for ending in _endings(_split(name)):
                self._by_ending[ending] = None if ending in self._by_ending else name
        self._by_ending.update({_split(name): name for name in self._members})

    def member_at(self, uri: str) -> str | None:
        """As the reference stands, or once it is mended."""
        if found := self._locate_uri(uri):
            return found[1]
        return uri if uri in self._members else None

    def scan(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """Passes JSON through unchanged, and learns the provider's folders from its references."""
        return substitute(chunks, _JSON_REFERENCE, self._note_json_string)

    def mend_json(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        return substitute(chunks, _JSON_REFERENCE, self._mend_json_string)

    def mend_markdown(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        return substitute(chunks, _MARKDOWN_REFERENCE, self._mend_markdown_target)

    def _note_json_string(self, literal: bytes) -> bytes:
        if found := self._locate_uri(json.loads(literal)):
            self.need_mending = True
            if len(self._provider_folders) <= len(self._members):
                self._provider_folders.add(found[0])
        return literal

    def _mend_json_string(self, literal: bytes) -> bytes:
        found = self._locate_uri(json.loads(literal))
        return json.dumps(found[1]).encode() if found else literal

    def _mend_markdown_target(self, text: bytes) -> bytes:
        """The target is the text up to any of its closing parentheses, or all of it."""
        for end in islice(re.finditer(rb"\)|\Z", text), _MOST_PARENTHESES + 1):
            target = text[: end.start()].decode(errors="replace")
            # Some versions of Docling escape the path, and some write it as it is.
            for path in (unquote(target), target):
                if (found := self._locate(path)) and found[0] in self._provider_folders:
                    return quote(found[1]).encode() + text[end.start() :]
        return text

    def _locate_uri(self, uri: str) -> tuple[Parts, str] | None:
        return self._locate(unquote(uri) if uri.startswith("file:") else uri)

    def _locate(self, path: str) -> tuple[Parts, str] | None:
        """The provider's folder and the member meant, unless the path is right as it stands."""
        if path not in self._members:
            parts = _split(path.removeprefix("file:"))
            for ending in _endings(parts):
                if name := self._by_ending.get(ending):
                    return parts[: -len(ending)], name
        return None


def _split(path: str) -> Parts:
    return tuple(filter(None, path.replace("\\", "/").split("/")))


def _endings(parts: Parts) -> list[Parts]:
    """Longest first."""
    return [parts[-length:] for length in range(min(len(parts), _DEEPEST_MATCH), 0, -1)]
