"""A chart's data, which Docling keeps inside its picture, as a table."""

from typing import Any, NamedTuple

from trio_adapter.bundle.long_json.edits import DELETE
from trio_adapter.bundle.recovery.document import Document, Json, Node, Place, has_words

# The annotations of older schemas, by their kind: the key of their series.
_SERIES = {
    "bar_chart_data": "bars",
    "line_chart_data": "lines",
    "pie_chart_data": "slices",
    "scatter_chart_data": "points",
    "stacked_bar_chart_data": "stacked_bars",
}
_KINDS = {"tabular_chart_data", *_SERIES}


class Chart(NamedTuple):
    title: str
    data: Json


def chart_of(picture: Node) -> Chart | None:
    current = (picture.item.get("meta") or {}).get("tabular_chart")
    older = (each for each in picture.item.get("annotations") or [] if each["kind"] in _KINDS)
    if not (chart := current or next(older, None)):
        return None
    data = chart.get("chart_data") or _table_data(_rows(chart))
    if not any(has_words(cell["text"]) for cell in data.get("table_cells", [])):
        return None
    return Chart(chart.get("title") or "", data)


def move_to_table(document: Document, picture: Node, chart: Chart, place: Place) -> None:
    captions = [caption.text for caption in document.linked(picture, "captions")]
    if has_words(chart.title) and chart.title not in captions:
        document.add_text(chart.title, place)
    document.add("tables", place, label="table", prov=picture.item.get("prov", []), data=chart.data)
    if picture.item.get("meta"):
        document.edits.update(document.spot(picture).member("meta"), tabular_chart=DELETE)
    if annotations := picture.item.get("annotations"):
        others = [each for each in annotations if each["kind"] not in _KINDS]
        document.update(picture, annotations=others)


def _rows(chart: Json) -> list[list[str]]:
    axes = [chart[key] for key in ("x_axis_label", "y_axis_label") if key in chart]
    series = [
        _flat([each.get("label", []), each.get("values", each.get("value"))])
        for each in chart[_SERIES[chart["kind"]]]
    ]
    return [axes, *series] if any(axes) else series


def _flat(value: Any) -> list[str]:
    if isinstance(value, str | int | float):
        return [str(value)]
    return [text for each in value for text in _flat(each)]


def _table_data(rows: list[list[str]]) -> Json:
    cells = [
        {
            "text": text,
            "start_row_offset_idx": row,
            "end_row_offset_idx": row + 1,
            "start_col_offset_idx": column,
            "end_col_offset_idx": column + 1,
        }
        for row, texts in enumerate(rows)
        for column, text in enumerate(texts)
    ]
    width = max(map(len, rows), default=0)
    return {"table_cells": cells, "num_rows": len(rows), "num_cols": width}
