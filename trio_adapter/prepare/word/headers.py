"""Makes paragraphs of the headers and footers, which LightRAG would drop."""

from collections.abc import Callable, Iterator

from trio_adapter.prepare.office.margins import NUMBER, Margins, lines_of
from trio_adapter.prepare.office.markup import (
    Element,
    attribute,
    current,
    find,
    name_of,
    nearest,
    remove,
)
from trio_adapter.prepare.word.story import Story, new_paragraph, pieces_of, text_of
from trio_adapter.prepare.word.styles import is_on

MOST_SECTIONS = 20  # that Docling is given

_PAGE_FIELDS = {"PAGE", "NUMPAGES", "SECTIONPAGES"}


def write_out_headers(body: Story, read: Callable[[str], Story]) -> None:
    """Headers go before the text and footers after it, where they cut no sentence."""
    headers, footers = (
        [line for part in _shown_parts(body, kind) for line in _lines_of(read(part).root)]
        for kind in ("headerReference", "footerReference")
    )
    holder = find(body.root, "body")
    if holder is None or not any([*headers, *footers]):
        return
    margins = Margins("".join(map(text_of, pieces_of(each))) for each in body.all("p"))
    holder[:0] = [new_paragraph(holder, line) for line in margins.new_lines(headers)]
    end = len(holder) - (find(holder, "sectPr") is not None)
    holder[end:end] = [new_paragraph(holder, line) for line in margins.new_lines(footers)]


def _shown_parts(body: Story, kind: str) -> list[str]:
    """A section keeps those of the one before it, unless it names its own."""
    if not body.all(kind):
        return []
    links, settings = body.package.links(body.part), body.linked_roots("settings")
    has_even = any(is_on(find(each, "evenAndOddHeaders")) for each in settings)
    by_type: dict[str, str] = {}
    shown = []
    for section in _sections_of(body):
        for reference in section.iterfind(f"{{*}}{kind}"):
            if link := links.get(attribute(reference, "id") or ""):
                by_type[attribute(reference, "type") or "default"] = link.part
        is_used = {"first": is_on(find(section, "titlePg")), "default": True, "even": has_even}
        shown += [by_type[type_] for type_ in is_used if is_used[type_] and type_ in by_type]
    return list(dict.fromkeys(shown))


def _sections_of(body: Story) -> list[Element]:
    """Without the earlier versions that tracked changes keep."""
    return [each for each in body.all("sectPr") if name_of(each.getparent()) != "sectPrChange"]


def _lines_of(root: Element) -> Iterator[str]:
    return lines_of({each: "".join(_texts_of(each)) for each in current(root, "p")})


def _texts_of(paragraph: Element) -> Iterator[str]:
    """With a mark in the place of each page number."""
    instructions: list[str] = []  # of the fields that have begun and not ended
    for piece in pieces_of(paragraph):
        step = attribute(piece, "fldCharType")
        if step == "begin":
            instructions.append("")
        elif name_of(piece) == "instrText" and instructions:
            instructions[-1] += piece.text or ""
        elif step == "end" and instructions:
            if _counts_pages(ended := instructions.pop()):
                yield NUMBER
            if instructions:  # A formula may calculate with the page's number.
                instructions[-1] += f" {ended}"
        elif name_of(piece) == "pgNum" or _counts_pages(_simple_field_of(piece)):
            yield NUMBER
        elif not any(map(_counts_pages, instructions)):
            yield text_of(piece)


def _simple_field_of(piece: Element) -> str:
    return attribute(nearest(piece, "fldSimple"), "instr") or ""


def _counts_pages(instruction: str) -> bool:
    words = instruction.upper().replace("\\", " ").split()
    is_a_formula = instruction.lstrip().startswith("=")
    return not _PAGE_FIELDS.isdisjoint(words if is_a_formula else words[:1])


def merge_sections(body: Story) -> None:
    """For each section, Docling searches all those before it for a header."""
    sections = _sections_of(body)
    if len(sections) > MOST_SECTIONS:
        for section in sections[:-1]:
            remove(section)
