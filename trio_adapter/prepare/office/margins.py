"""What is worth indexing of a text's headers and footers."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from trio_adapter.prepare.office.markup import Element, nearest

# Stands for a field that shows the page's number, or how many pages there are.
NUMBER = "\N{OBJECT REPLACEMENT CHARACTER}"

_PAGE = (
    r"(?:\b(?:pages?|p[aá]gina|seite|side|sida|sivu|stro?na|strana|oldal|sayfa|blad|trang|halaman"
    r"|страница|сторінка|σελίδα|صفحة|עמוד|페이지|p a g e)\b"
    r"|\b(?:p|pg|p[aá]g|str|стр)\.|ページ|[第共]|[页頁])"
)
_TYPED_TOTAL = r"(?:of|von|de|di|sur|van|av|af|z|из|/)\s*\d{1,3}\b"
_TOTAL = rf"[^\d\t{NUMBER}]{{0,12}}{NUMBER}|\s*{_TYPED_TOTAL}"
_ORNAMENT = r"[ |/,~•·\u2013\u2014-]{0,8}"
_NUMBERED = rf"(?:{_PAGE}[ :]*)?{NUMBER}(?:{_TOTAL})?(?:{_ORNAMENT}{_PAGE}(?!\s*\w))?"
_PAGE_NUMBER = re.compile(rf"(?i){_ORNAMENT}(?:[(\[]{_NUMBERED}[)\]]|{_NUMBERED}){_ORNAMENT}")
_TYPED_PAGE_NUMBER = re.compile(
    rf"(?i)\s*{_ORNAMENT}(?:{_PAGE}\s*)?\d{{1,3}}\s*(?:{_TYPED_TOTAL})?{_ORNAMENT}\s*"
)
_SAYS_NOTHING = re.compile(rf"(?i)(?:{_PAGE}|sheet|blatt|[^\w☐☒]|_)*+")


def lines_of(texts: dict[Element, str]) -> Iterator[str]:
    """Takes each paragraph with its text. A table's row is one line."""

    def line_of(paragraph: Element) -> Element:
        row = nearest(paragraph, "tr", "table-row")
        return paragraph if row is None else row

    for _, paragraphs in groupby(texts, line_of):
        yield from "\t".join(texts[each] for each in paragraphs).split("\n")


class Margins:
    """Gives each text once, and none that is also a paragraph of the body."""

    def __init__(self, body: Iterable[str]) -> None:
        self._known = {" ".join(paragraph.split()) for paragraph in body}

    def new_lines(self, lines: Iterable[str]) -> Iterator[str]:
        """Tabs part what stands at the left, in the middle and at the right of a line."""
        for line in lines:
            if _TYPED_PAGE_NUMBER.fullmatch(line):
                continue
            phrases = [each for each in _phrases_of(line) if each not in self._known]
            self._known.update(phrases)
            if phrases:
                yield " ".join(dict.fromkeys(phrases))


def _phrases_of(line: str) -> list[str]:
    """A value stays with its label, since another label may have the same one."""
    phrases: list[str] = []
    for piece in _PAGE_NUMBER.sub("\t", re.sub(r"[^\S\t]+", " ", line)).split("\t"):
        words = " ".join(piece.split())
        if _SAYS_NOTHING.fullmatch(words):
            continue
        if phrases and (phrases[-1].endswith(":") or not any(map(str.isalpha, words))):
            phrases[-1] += f" {words}"
        else:
            phrases.append(words)
    return phrases
