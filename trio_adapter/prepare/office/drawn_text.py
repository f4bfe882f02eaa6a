"""The text of shapes and of SmartArt, which is alike in all three programs."""

from collections import defaultdict
from typing import NamedTuple

from trio_adapter.prepare.office.equations import as_latex
from trio_adapter.prepare.office.looks import LEAST_PERCENT, PLAIN, Look, spelt_out, tags_by_offset
from trio_adapter.prepare.office.markup import (
    Element,
    as_integer,
    attribute,
    current,
    find,
    name_of,
)
from trio_adapter.prepare.office.package import Link, Package

RAISED_OR_STRUCK = rb"baseline=.-?[1-9]|strike=.(?:sng|dbl)"


class Line(NamedTuple):
    depth: int
    text: str


def paragraphs_of(body: Element) -> list[str]:
    texts = ("".join(map(_text_of, paragraph)).strip() for paragraph in body.iterfind("{*}p"))
    return [text for text in texts if text]


def _text_of(piece: Element) -> str:
    if name_of(piece) == "br":
        return " "
    equations = "".join(f"${as_latex(each).strip()}$" for each in current(piece, "oMath"))
    return equations or piece.findtext("{*}t") or ""


def spell_out_drawn_looks(package: Package, part: str) -> None:
    """Docling reads no formatting in a shape, a table's cell or a chart."""
    with package.editing(part) as root:
        for paragraph in root.iter("{*}p"):
            pieces = list(paragraph.iterchildren("{*}r", "{*}fld", "{*}br"))
            texts = list(map(_text_of, pieces))
            for piece, text in zip(pieces, spelt_out(texts, _looks_of(pieces)), strict=True):
                if text and (words := find(piece, "t")) is not None:
                    words.text = text


def _looks_of(pieces: list[Element]) -> list[Look]:
    settings = {piece: find(piece, "rPr") for piece in pieces if _text_of(piece).strip()}
    offsets = [_percent(attribute(each, "baseline") or "") for each in settings.values()]
    looks = {
        piece: Look(tag, attribute(settings[piece], "strike") in {"sngStrike", "dblStrike"})
        for piece, tag in zip(settings, tags_by_offset(offsets, LEAST_PERCENT), strict=True)
    }
    return [looks.get(piece, PLAIN) for piece in pieces]


def _percent(text: str) -> float:
    """Strict files write "30%", and others 30000."""
    return as_integer(text[:-1]) if text.endswith("%") else as_integer(text) / 1000


def smartart_lines(package: Package, links: dict[str, Link], reference: Element) -> list[Line]:
    """The outline of the diagram that a `dgm:relIds` refers to."""
    link = links.get(attribute(reference, "dm") or "")
    if not link:
        return []
    model = package.parse(link.part)
    texts = {
        point.get("modelId"): " ".join(
            t for body in point.iterfind("{*}t") for t in paragraphs_of(body)
        )
        for point in model.iter("{*}pt")
    }
    # A layout has room for so many points, and the model keeps the others unseen.
    drawn = {each.get("srcId") for each in model.iterfind(".//{*}cxn[@type='presOf']")}
    if drawn:
        drawn |= {point.get("modelId") for point in model.iterfind(".//{*}pt[@type='pres']")}
        texts = {point: text for point, text in texts.items() if point in drawn}

    below: dict[str, list[str]] = defaultdict(list)
    for each in sorted(model.iter("{*}cxn"), key=lambda each: as_integer(each.get("srcOrd"))):
        if each.get("type", "parOf") == "parOf":  # the arrows on either side may have a label
            below[each.get("srcId")] += filter(
                None, map(each.get, ["parTransId", "destId", "sibTransId"])
            )
    tops = [point.get("modelId") for point in model.iterfind(".//{*}pt[@type='doc']")]

    lines = []
    waiting = [(point, 0) for point in reversed([*tops, *texts])]
    while waiting:
        point, depth = waiting.pop()
        if text := texts.pop(point, ""):
            lines.append(Line(min(depth, 8), text))
        waiting += [(child, depth + bool(text)) for child in reversed(below.pop(point, []))]
    return lines
