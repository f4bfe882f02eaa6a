"""Makes headings of bookmarks: of the line that each one names, or else of its own title."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile

from trio_adapter.local.pdf.model import Block, Box, Line, Page, Piece, Role, box_of
from trio_adapter.local.pdf.source import Bookmark
from trio_adapter.local.pdf.tolerances import MOST_HEADING_LINES, SAME_HEADING_SIZE

# Such as "7.1", "A.2", "Chapter IV:" or "Slide 3:". Often only the page or the bookmark has it.
_NUMBERING = re.compile(r"(?:[^\W\d]+ )?(?:\d+|[A-Z]|[IVXL]+)(?:\.\d+)*[.:)]? ")


def place(bookmarks: list[Bookmark], pages: list[Page]) -> None:
    by_page = defaultdict(list)
    for bookmark in bookmarks:
        by_page[bookmark.page].append(bookmark)
    for number, on_page in by_page.items():
        _place_on(pages[number - 1], on_page)


def around_headings(page: Page, text: Callable[[list[Line]], Iterable[Block]]) -> Iterator[Block]:
    """The page's headings, and what `text` makes of the lines between them."""
    start = 0
    for lines, heading in page.headings:
        yield from text(page.lines[start : lines.start])
        yield heading
        start = max(start, lines.stop)
    yield from text(page.lines[start:])


def _place_on(page: Page, bookmarks: list[Bookmark]) -> None:
    spans = _spans_by_wording(page.lines)
    taken: set[int] = set()
    after_last = 0
    for bookmark in bookmarks:
        named = [span for key in _keys(bookmark.title) for span in spans.get(key, [])]
        if free := [span for span in named if taken.isdisjoint(span)]:
            span = _likeliest(free, page.lines, bookmark.point)
            pieces = [piece for at in span for piece in page.lines[at]]
            role, box = Role.HEADING, box_of(pieces)
            taken.update(span)
        elif named and not bookmark.point:  # a second bookmark for the same heading
            continue
        else:
            at = _first_line_after(bookmark.point, page.lines) if bookmark.point else after_last
            role, span, box = Role.BOOKMARK, range(at, at), bookmark.point or page.frame(0)
            pieces = [Piece(bookmark.title, box, 0)]
        page.headings.append((span, Block(role, [(page.number, box)], [pieces], bookmark.level)))
        after_last = span.stop
    page.headings.sort(key=lambda heading: heading[0].start)


def _spans_by_wording(lines: list[Line]) -> dict[str, list[range]]:
    texts = [" ".join(piece.text for piece in line) for line in lines]
    bare = [_bare(text) for text in texts]
    spans = defaultdict(list)
    for start, text in enumerate(texts):
        for key in _keys(text):
            further = takewhile(bool, bare[start + 1 : start + MOST_HEADING_LINES])
            for stop, more in enumerate(["", *further], start + 1):
                key += more
                spans[key].append(range(start, stop))
    return spans


def _keys(text: str) -> list[str]:
    return list(filter(None, map(_bare, dict.fromkeys([text, _unnumbered(text)]))))


def _unnumbered(text: str) -> str:
    numbering = _NUMBERING.match(text)
    return text[numbering.end() :] if numbering else text


def _bare(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def _likeliest(spans: list[range], lines: list[Line], point: Box | None) -> range:
    """A running header or a mention may have the same words, but is smaller or further off."""

    def distance(span: range) -> float:
        box = lines[span.start][0].box
        return abs(point.turned_to(box.angle).top - box.top) if point else 0

    largest = max(lines[span[-1]][-1].size for span in spans)
    large = (span for span in spans if lines[span[-1]][-1].size > SAME_HEADING_SIZE * largest)
    return min(large, key=distance)


def _first_line_after(point: Box, lines: list[Line]) -> int:
    for at, line in enumerate(lines):
        box, place = line[-1].box, point.turned_to(line[-1].box.angle)
        if box.bottom <= place.top and box.right > place.left:
            return at
    return len(lines)
