"""The tables of a slide, and the charts that must become one to be read right."""

from itertools import takewhile

from lxml import etree

from trio_adapter.prepare.charts import write_out_data
from trio_adapter.prepare.office.markup import Element, as_integer, attribute, find, remove
from trio_adapter.prepare.office.package import Package
from trio_adapter.prepare.sheets.excel.charts import Chart
from trio_adapter.prepare.slides.shapes import new_paragraph, new_table, new_text_box

MOST_ROWS = 200  # of one table, since Docling's time grows with their square


def take_out_banners(package: Package, part: str) -> None:
    """LightRAG would index a cell as wide as its table once for each column."""
    with package.editing(part) as root:
        for frame in root.findall(".//{*}graphicFrame"):
            rows = frame.findall("*/*/{*}tbl/{*}tr")
            banners = set(filter(_is_a_banner, rows))
            for row in banners:
                del row.find("{*}tc").attrib["gridSpan"]
            if len(banners) == len(rows):
                continue
            for row in takewhile(banners.__contains__, rows):
                frame.addprevious(new_text_box(frame, row.findall("{*}tc/*/{*}p")))
                remove(row)
            for row in takewhile(banners.__contains__, reversed(rows)):
                frame.addnext(new_text_box(frame, row.findall("{*}tc/*/{*}p")))
                remove(row)


def _is_a_banner(row: Element) -> bool:
    first = find(row, "tc")
    is_one_row = as_integer(attribute(first, "rowSpan"), 1) == 1 and not attribute(first, "vMerge")
    return is_one_row and 1 < len(row.findall("{*}tc")) <= as_integer(attribute(first, "gridSpan"))


def write_out_charts(package: Package, part: str) -> None:
    """Docling takes only bare numbers from a slide's chart, and no x values."""
    links = package.links(part)
    with package.editing(part) as root:
        for frame in root.findall(".//{*}graphicFrame"):
            link = links.get(attribute(find(frame, "graphic/graphicData/chart"), "id") or "")
            if not link or link.kind != "chart":
                continue
            stored = etree.tostring(chart := package.parse(link.part))
            write_out_data(chart)
            if etree.tostring(chart) != stored or chart.find(".//{*}xVal") is not None:
                _replace(frame, Chart(chart, sheet_named=lambda _: None))


def _replace(frame: Element, chart: Chart) -> None:
    for first, *rows in chart.blocks():
        if not rows:  # the title
            frame.addprevious(new_text_box(frame, list(map(new_paragraph, first))))
        for start in range(0, len(rows), MOST_ROWS):
            frame.addprevious(new_table(frame, [first, *rows[start : start + MOST_ROWS]]))
    remove(frame)
