"""A chart's data, which Docling keeps inside its picture, as a table."""

from typing import NamedTuple

from trio_adapter.bundle.long_json.edits import DELETE
from trio_adapter.bundle.recovery.document import Document, Json, Node, Place, has_words


class Chart(NamedTuple):
    title: str
    data: Json


def chart_of(picture: Node) -> Chart | None:
    if not (chart := (picture.item.get("meta") or {}).get("tabular_chart")):
        return None
    data = chart["chart_data"]
    if not any(has_words(cell["text"]) for cell in data.get("table_cells", [])):
        return None
    return Chart(chart.get("title") or "", data)


def move_to_table(document: Document, picture: Node, chart: Chart, place: Place) -> None:
    captions = [caption.text for caption in document.linked(picture, "captions")]
    if has_words(chart.title) and chart.title not in captions:
        document.add_text(chart.title, place)
    document.add("tables", place, label="table", prov=picture.item.get("prov", []), data=chart.data)
    document.edits.update(document.spot(picture).member("meta"), tabular_chart=DELETE)
