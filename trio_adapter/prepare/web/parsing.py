"""Reads HTML with the parser that Docling uses, but ends each element where a browser would.

Docling nests an element whose end tag is omitted, and then takes quadratic time to undo that. It
also lets a stray end tag close all that is open, a whole table included.
"""

from collections import defaultdict
from collections.abc import Iterable
from html.parser import HTMLParser
from typing import NamedTuple

from trio_adapter.causes import errors
from trio_adapter.prepare.web.tree import (
    BLOCKS,
    CELLS,
    HEADINGS,
    LISTS,
    ROW_GROUPS,
    VOID,
    Element,
    Text,
)

DEEPEST_NESTING = 512  # for the local Docling, as in browsers. The sentence in errors.py names it.

_IN_A_ROW_GROUP = {"caption", "colgroup", "tr", *CELLS}
# By a start tag, the open elements that it ends.
_ENDS = {
    **{name: ["p"] for name in BLOCKS},
    **{name: ["p", *HEADINGS] for name in HEADINGS},
    **{name: ["p", "dt", "dd"] for name in ("dt", "dd")},
    **{name: [*CELLS] for name in CELLS},
    **{name: [*ROW_GROUPS, *_IN_A_ROW_GROUP] for name in ROW_GROUPS},
    "tr": [*_IN_A_ROW_GROUP],
    "li": ["p", "li"],
    "option": ["option"],
    "body": ["head"],
}
# By an open element, those inside it from within which it cannot be ended.
_ANY_FENCE = ["table", "template", "noscript", "object"]
_FENCES = {
    **{name: ["table"] for name in (*ROW_GROUPS, *_IN_A_ROW_GROUP)},
    **{name: [*_ANY_FENCE, *LISTS] for name in ("li", "dt", "dd")},
    **{name: [] for name in ("table", "template", "noscript", "head")},
    "p": [*_ANY_FENCE, "button"],
}
_CODE = {"script", "style"}


class Parsed(NamedTuple):
    root: Element  # without scripts, style sheets and comments
    is_misread: bool  # whether Docling would build another tree
    scripts: list[str]


def parse(html: str, is_for_local: bool) -> Parsed:
    parser = _Parser(is_for_local)
    parser.feed(html)
    parser.close()
    return Parsed(parser.root, parser.is_misread, parser.scripts)


class _Parser(HTMLParser):
    def __init__(self, is_for_local: bool) -> None:
        super().__init__()
        self.root = Element("")
        self.is_misread = False
        self.scripts: list[str] = []
        self._is_for_local = is_for_local
        self._open = [self.root]
        self._depths: dict[str, list[int]] = defaultdict(list)  # of the open elements, by name

    def handle_data(self, data: str) -> None:
        if self._open[-1].name == "script":
            self.scripts.append(data)
        elif self._open[-1].name != "style":
            self._open[-1].children.append(Text(data))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for name in _ENDS.get(tag, []):
            self.is_misread |= self._end(name)
        element = Element(tag, {name: value or "" for name, value in attrs})
        if tag not in _CODE:
            self._open[-1].children.append(element)
        if tag not in VOID:
            self._depths[tag].append(len(self._open))
            self._open.append(element)
        if self._is_for_local and len(self._open) > DEEPEST_NESTING:
            self._check_nesting()

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)
        self._end(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag in HEADINGS and (depth := self._innermost(HEADINGS)):  # Any level's ends any other.
            self.is_misread |= tag != self._open[depth].name
            tag = self._open[depth].name
        if self._end(tag):
            return
        self.is_misread |= bool(self._depths[tag])
        if tag in {"br", "p"}:  # Without its start tag, each still ends a line.
            self.is_misread = True
            self._open[-1].children.append(Element(tag))

    def _check_nesting(self) -> None:
        """Only blocks count, as an old page may leave a `<font>` open on every line."""
        if sum(len(self._depths[name]) for name in BLOCKS) > DEEPEST_NESTING:
            raise errors.NestedTooDeeply(detail="elements are left open, or nested, too deep")

    def _end(self, name: str) -> bool:
        """Ends the innermost such element and all that is open inside it, if that is allowed."""
        depth = self._innermost([name])
        if not depth or self._innermost(_FENCES.get(name, _ANY_FENCE)) > depth:
            return False
        while len(self._open) > depth:
            self._depths[self._open.pop().name].pop()
        return True

    def _innermost(self, names: Iterable[str]) -> int:
        return max((depths[-1] for name in names if (depths := self._depths[name])), default=0)
