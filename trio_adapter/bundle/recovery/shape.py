"""The shape of a DoclingDocument, as far as recovery relies on it.

Checking it first would cost more than all the rest. So it is checked only after an exception, to
tell a JSON that is not understood from a bug.
"""

from collections.abc import Callable
from typing import Any

from trio_adapter.bundle.long_json.values import LongList, Stretch
from trio_adapter.bundle.recovery.document import KINDS, NOTES, Json, items_by_kind

Test = Callable[[Any], bool]


def _a(*types: type) -> Test:
    return lambda value: isinstance(value, types)


def _list(test: Test) -> Test:
    return lambda value: isinstance(value, list | LongList) and all(map(test, value))


def _object(required: dict[str, Test], **optional: Test) -> Test:
    """Docling writes null for some members that it has no value for."""
    return lambda value: (
        isinstance(value, dict)
        and all(key in value and test(value[key]) for key, test in required.items())
        and all(value.get(key) is None or test(value[key]) for key, test in optional.items())
    )


_NAME, _TEXT, _INTEGER = _a(str), _a(str, Stretch), _a(int)
_OFFSETS = [f"{edge}_{axis}_offset_idx" for edge in ("start", "end") for axis in ("row", "col")]
_PLACE = _object({"page_no": _INTEGER, "bbox": _object(dict.fromkeys("ltrb", _a(int, float)))})
_GRAPH = _object(
    {},
    cells=_list(_object({"cell_id": _INTEGER, "text": _NAME})),
    links=_list(_object({"label": _NAME, "source_cell_id": _INTEGER, "target_cell_id": _INTEGER})),
)


def is_sound(root: Json) -> bool:
    if not _object({}, **dict.fromkeys(KINDS, _a(list, LongList)))(root):
        return False
    items = items_by_kind(root)

    def leads_to_an_item(ref: Any) -> bool:
        kind, _, number = str(ref).removeprefix("#/").partition("/")
        is_listed = (
            number.isdecimal() and len(number) < 10 and int(number) < len(items.get(kind, []))
        )
        return is_listed and ref.startswith("#/") and isinstance(items[kind][int(number)], dict)

    link = _object({"$ref": leads_to_an_item})
    cell = _object({"text": _TEXT} | dict.fromkeys(_OFFSETS, _INTEGER), ref=link)
    data = _object({}, table_cells=_list(cell), grid=_list(_list(_a(dict))), num_rows=_INTEGER)
    chart = _object({"chart_data": data}, title=_NAME)
    members = {
        **dict.fromkeys(["label", "name", "content_layer"], _NAME),
        **dict.fromkeys(["children", *NOTES], _list(link)),
        **dict.fromkeys(["text", "orig", "hyperlink"], _TEXT),
        "parent": _object({"$ref": _NAME}),
        "level": _INTEGER,
        "formatting": _a(dict),
        "prov": _list(_PLACE),
        "image": _object({}, uri=_TEXT),
        "meta": _object({}, tabular_chart=chart),
        "graph": _GRAPH,
    }
    required = {"texts": {"text": _TEXT, "orig": _TEXT}, "tables": {"data": data}}
    head = _object({"body": _object({}, **members)}, origin=_object({}, mimetype=_NAME))
    return head(root) and all(
        _list(_object(required.get(kind, {}), **members))(items[kind]) for kind in KINDS
    )
