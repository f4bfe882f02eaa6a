"""What floats above a sheet's cells: pictures, charts and text boxes."""

from collections.abc import Iterator

from trio_adapter.causes.notices import Lack
from trio_adapter.prepare.office.markup import Element, attribute, find, name_of
from trio_adapter.prepare.office.package import Package, part_at
from trio_adapter.prepare.sheets.formats.general import general
from trio_adapter.prepare.sheets.model import Block, Picture, Table, paragraph
from trio_adapter.prepare.sheets.opendocument.styles import Styles
from trio_adapter.prepare.sheets.opendocument.text import lines_of


def is_shape(element: Element) -> bool:
    return ":drawing:" in str(element.tag)


def blocks_in(shape: Element, package: Package, styles: Styles) -> Iterator[Block]:
    if attribute(shape, "display") in {"none", "printer"}:
        return
    target = part_at("", attribute(shape, "href") or "").lower()
    match name_of(shape):
        case "frame":  # Its first child is its content, and any other a stand-in for that.
            for content in list(filter(is_shape, shape))[:1]:
                yield from blocks_in(content, package, styles)
        case "image" if target in package.names:
            yield Picture(package.names[target])
        case "object" | "object-ole":
            part = package.names.get(f"{target}/content.xml")
            chart = find(package.parse(part), "body/chart/chart") if part else None
            if chart is None:
                package.lacks.append(Lack.EMBEDDED_FILES)
            else:
                yield from _chart(chart, styles)
        case _:
            yield from map(paragraph, lines_of(shape, styles))
            for member in filter(is_shape, shape):
                yield from blocks_in(member, package, styles)


def _chart(chart: Element, styles: Styles) -> Iterator[Table]:
    for title in chart.iterchildren("{*}title", "{*}subtitle"):
        yield from map(paragraph, lines_of(title, styles))
    rows = [[_point(cell, styles) for cell in row] for row in chart.iter("{*}table-row")]
    if width := max(map(len, rows), default=0):
        yield [row + [""] * (width - len(row)) for row in rows]


def _point(cell: Element, styles: Styles) -> str:
    if (value := attribute(cell, "value")) is None:
        return " ".join(lines_of(cell, styles))
    return "" if value.lower() == "nan" else general(float(value))
