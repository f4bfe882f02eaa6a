"""A chart's title and its data as a table. Docling would look for them in cells that have moved."""

from bisect import bisect_left
from collections.abc import Callable, Iterator

from trio_adapter.prepare.office.drawn_text import paragraphs_of
from trio_adapter.prepare.office.markup import Element, as_integer, find
from trio_adapter.prepare.sheets.excel.references import area_of
from trio_adapter.prepare.sheets.excel.styles import is_on
from trio_adapter.prepare.sheets.formats.showing import NumberFormat
from trio_adapter.prepare.sheets.model import Sheet, Table, paragraph

Points = dict[int, str]  # by their position in a series


class Chart:
    def __init__(self, root: Element, sheet_named: Callable[[str], Sheet | None]) -> None:
        self._chart = find(root, "chart")
        self._sheet_named = sheet_named
        switch = find(self._chart, "plotVisOnly")
        self._skips_hidden = switch is None or is_on(switch)

    def blocks(self) -> Iterator[Table]:
        if title := self._text(find(self._chart, "title/tx")):
            yield paragraph(title)
        plots = find(self._chart, "plotArea")
        series = [] if plots is None else plots.findall("*/{*}ser")
        columns = [(each, points) for each in series if (points := self._data(each, "val", "yVal"))]
        if not columns:
            return
        categories = next(filter(None, (self._data(each, "cat", "xVal") for each in series)), {})
        axes = (find(plots, f"{axis}/title/tx") for axis in ("catAx", "dateAx"))
        corner = "".join(map(self._text, axes))
        positions = sorted({*categories, *(at for _, points in columns for at in points)})
        yield [
            [corner, *(self._text(find(each, "tx")) for each, _ in columns)],
            *([categories.get(at, ""), *(p.get(at, "") for _, p in columns)] for at in positions),
        ]

    def _text(self, text: Element | None) -> str:
        if text is None:
            return ""
        if (rich := find(text, "rich")) is not None:
            return " ".join(paragraphs_of(rich))
        return text.findtext("{*}v") or " ".join(self._points(text).values())

    def _data(self, series: Element, *names: str) -> Points:
        sources = (source for name in names for source in series.iterfind(f"{{*}}{name}"))
        return next(map(self._points, sources), {})

    def _points(self, source: Element) -> Points:
        """From the cells if they are in this workbook, and otherwise from the chart's copy."""
        name, _, reference = (source.findtext("*/{*}f") or "").rpartition("!")
        area = area_of(reference)
        if not area or not (sheet := self._sheet_named(name.strip("'").replace("''", "'"))):
            return _cached(source)
        is_down = area.bottom - area.top >= area.right - area.left
        first, end = (
            bisect_left(sheet.rows, number, key=lambda row: row[0].row)
            for number in (area.top, area.bottom + 1)
        )
        points: Points = {}
        for cell in (cell for row in sheet.rows[first:end] for cell in row):
            is_hidden = cell.row in sheet.hidden_rows or cell.column in sheet.hidden_columns
            if area.left <= cell.column <= area.right and not (is_hidden and self._skips_hidden):
                position = cell.row - area.top if is_down else cell.column - area.left
                points[position] = f"{points.get(position, '')} {cell.text}".strip()
        return points


def _cached(source: Element) -> Points:
    format_ = NumberFormat(source.findtext(".//{*}formatCode") or "General")
    points = {}
    for point in source.iter("{*}pt"):
        text = point.findtext("{*}v") or ""
        is_number = point.getparent().tag.endswith(("}numCache", "}numLit"))
        try:
            points[as_integer(point.get("idx"))] = format_.show(float(text)) if is_number else text
        except ValueError:  # such as #N/A
            continue
    return points
