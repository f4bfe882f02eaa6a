"""The headers and footers that Docling marks on a PDF's pages: each distinct text once.

The headers open the document and the footers close it, so neither cuts a sentence.
"""

import re
from collections.abc import Iterator

from trio_adapter.bundle.long_json.source import OverLimit
from trio_adapter.bundle.recovery.document import Document, Node, Place

_MOST_TEXTS = 20_000  # that are distinct, which are all in memory at once
# A printed page number differs from the page's place in the file by the length of the front matter.
_LONGEST_FRONT_MATTER = 40

_PAGE = r"page|pg|pp?|seite|s|p[aá]g(?:ina)?|side?a?|sivu|str(?:ona|ana)?|blz|стр(?:аница)?|第|صفحة"
_COUNT = r"\d{1,3}|(?!19|20)\d{4}|(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})"  # but no year
_OF = r"of|von|de|di|van|av|af|sur|z|из|من|[页頁]\W*共|/|\|"
_ORNAMENT = r"[^\w$€£¥%§°]*"
_PAGE_NUMBER = re.compile(
    rf"(?i){_ORNAMENT}(?:(?:{_PAGE})\W*)?(?:{_COUNT})(?:\s*(?:{_OF})\s*(?:{_COUNT}))?"
    rf"{_ORNAMENT}(?:[页頁]|page)?{_ORNAMENT}"
)
# Things of a page each are numbered along with the pages.
_NAMING = (
    r"[§#№]|\b(?:no|nr|number|annex[eo]?|appendix|exhibit|schedule|attachment|chapter|section"
    r"|article|part|form|lot|room|invoice|order|anlage|anhang|kapitel|rechnung|facture)"
)
_NUMBER = re.compile(
    rf"(?P<name>(?:{_NAMING})[.: ]{{0,3}})?(?<!\d)(?<!\d[.,/])(?<!\w-)"
    r"(?P<count>\d{1,4})(?![.,-]?\d)"
)


class Margins:
    """It must be told of every header and footer, in reading order."""

    def __init__(self, document: Document) -> None:
        self._document = document
        # `prepare/` writes the margins of the other formats into their bodies.
        self._is_paged = (document.mimetype or "image/").startswith(("application/pdf", "image/"))
        self._known: set[int] = set()  # hashes
        self._distinct: list[Node] = []
        self._last_numbers: dict[str, str] = {}  # by the label

    def pass_text(self, node: Node) -> None:
        text = " ".join(node.text.split()) if isinstance(node.text, str) else ""
        is_shown = self._is_paged and node.layer in {"body", "furniture"}
        if not is_shown or not text or self._is_a_page_number(text, node):
            return
        keys = set(map(hash, _readings(text.casefold(), node)))
        if self._known.isdisjoint(keys):
            self._known |= keys
            self._distinct.append(node)
        else:
            self._document.hide(node)
        if len(self._distinct) > _MOST_TEXTS:
            raise OverLimit

    def _is_a_page_number(self, text: str, node: Node) -> bool:
        """A high one that stays the same is a code, such as a contract's number."""
        if not _PAGE_NUMBER.fullmatch(text):
            return False
        number = re.search(r"\d+", text)
        if not number or int(number[0]) <= _LONGEST_FRONT_MATTER:
            return True
        is_new = self._last_numbers.get(node.label) != text
        self._last_numbers[node.label] = text
        return is_new

    def show(self) -> None:
        body = self._document.body
        last = len(body.item.get("children") or []) - 1
        for node in self._distinct:
            self._document.update(node, label="text", content_layer="body")
            if node.label == "page_header":
                self._document.move_to_start(node)
            else:
                self._document.move(node, Place(body, last))


def _readings(text: str, node: Node) -> Iterator[object]:
    """The text itself, and the text with each number that may count along with the pages."""
    yield text
    for place in (node.item.get("prov") or [])[:1]:
        for number in _NUMBER.finditer(text):
            offset = int(number["count"]) - place["page_no"]
            if abs(offset) <= _LONGEST_FRONT_MATTER and not number["name"]:
                # A book has the number on the left of one page, and on the right of the next.
                rest = text[: number.start()] + text[number.end() :]
                yield (offset, *re.findall(r"\w+", rest))
