"""Turns a provider's picture paths into names inside the zip, in a stream of JSON or Markdown.

Only the bytes of a reference change. Nothing is parsed whole, so memory stays flat.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from urllib.parse import quote, unquote

Parts = tuple[str, ...]

# Inside a JSON string every quote is escaped, so this matches the key "uri" and never text.
_JSON_REFERENCE = re.compile(
    rb'"uri"(?<!\\"uri")\s{0,64}:\s{0,64}("(?!data:|https?:)(?:[^"\\]|\\.){1,4096}+")'
)
_MARKDOWN_REFERENCE = re.compile(
    rb"!\[[^\[\]\n]{0,256}+\]\(((?!data:|https?:)(?:[^()\n]|\([^()\n]{0,64}+\)){1,4096}+)\)"
)
_LONGEST_MATCH = 16 * 1024
_DEEPEST_MATCH = 8  # path segments compared, from the end


class PicturePaths:
    """Give it the JSON before the Markdown, in which only the JSON tells a picture from text."""

    def __init__(self, member_names: Iterable[str]) -> None:
        self.mended = 0
        self._members = set(member_names)
        self._provider_folders: set[Parts] = set()
        self._by_ending: dict[Parts, str | None] = {}  # None where several members end alike
        for name in self._members:
            for ending in _endings(_split(name)):
                self._by_ending[ending] = None if ending in self._by_ending else name
        self._by_ending.update({_split(name): name for name in self._members})

    def mend_json(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        return _substitute(chunks, _JSON_REFERENCE, self._mend_json_string)

    def mend_markdown(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        return _substitute(chunks, _MARKDOWN_REFERENCE, self._mend_markdown_target)

    def _mend_json_string(self, literal: bytes) -> bytes:
        path = json.loads(literal)
        if not (found := self._locate(unquote(path) if path.startswith("file:") else path)):
            return literal
        folder, name = found
        if len(self._provider_folders) <= len(self._members):
            self._provider_folders.add(folder)
        self.mended += 1
        return json.dumps(name).encode()

    def _mend_markdown_target(self, target: bytes) -> bytes:
        found = self._locate(unquote(target))
        if not found or found[0] not in self._provider_folders:
            return target
        return quote(found[1]).encode()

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


def _substitute(
    chunks: Iterable[bytes], pattern: re.Pattern[bytes], replace: Callable[[bytes], bytes]
) -> Iterator[bytes]:
    """`pattern.sub` on group 1 over a stream of non-empty chunks, wherever they are cut."""
    held = b" "  # its first byte is only there for the pattern to look behind at
    for chunk in chain(chunks, [b""]):
        text = held + chunk
        undecided = len(text) - (_LONGEST_MATCH if chunk else 0)
        pieces, done = [], 1
        for match in pattern.finditer(text, 1):
            if match.start() >= undecided:
                break
            pieces += [text[done : match.start(1)], replace(match[1])]
            done = match.end(1)
        cut = max(done, undecided)
        yield b"".join([*pieces, text[done:cut]])
        held = text[cut - 1 :]
