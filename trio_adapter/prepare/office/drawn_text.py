"""The text of shapes and of SmartArt, which is alike in all three programs."""

from collections import defaultdict
from typing import NamedTuple

from trio_adapter.prepare.office.equations import as_latex
from trio_adapter.prepare.office.markup import Element, as_integer, attribute, current, name_of
from trio_adapter.prepare.office.package import Link, Package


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
