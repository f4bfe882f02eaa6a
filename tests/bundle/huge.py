"""DoclingDocuments of any size, written as text because docling-core would take minutes."""

import json
import random
import zipfile
from itertools import chain

_chance = random.Random(0)
_WORDS = ["".join(_chance.choices("etaoinshrdlu", k=_chance.randint(2, 9))) for _ in range(3000)]
_compact = json.JSONEncoder(separators=(",", ":")).encode


def _refs(kind, numbers):
    return [{"$ref": f"#/{kind}/{number}"} for number in numbers]


def _item(kind, number, parent, label, **members):
    item = {"self_ref": f"#/{kind}/{number}", "parent": {"$ref": parent}, "children": []}
    return item | {"content_layer": "body", "label": label} | members


def _array(elements):
    yield "["
    for number, element in enumerate(elements):
        yield "," * bool(number) + _compact(element)
    yield "]"


def _document(children, groups, texts=(), tables=("[]",)):
    yield '{"schema_name":"DoclingDocument","version":"1.12.0","name":"a",'
    yield from chain(['"body":{"self_ref":"#/body","children":'], _array(children), ["}"])
    yield from chain([',"groups":'], _array(groups), [',"texts":'], _array(texts))
    yield from chain([',"pictures":[],"tables":'], tables, ["}"])


def many_texts(size, every=20):
    """One text in `every` is a formatted heading, and the next two are its pieces."""
    count = size // 415 // every * every
    chance = random.Random(0)

    def text(number):
        words = " ".join(chance.choices(_WORDS, k=10)) + " "
        box = {side: round(chance.random() * 700, 2) for side in "ltrb"}
        place = {"page_no": 1, "bbox": box | {"coord_origin": "BOTTOMLEFT"}, "charspan": [0, 60]}
        item = _item("texts", number, "#/body", "text", prov=[place], orig=words, text=words)
        section, position = divmod(number, every)
        if position == 0:
            heading = {"label": "section_header", "level": 1, "text": "", "orig": ""}
            return item | heading | {"children": _refs("groups", [section])}
        return item | {"parent": {"$ref": f"#/groups/{section}"}} if position < 3 else item

    groups = (
        _item(
            "groups", n // every, f"#/texts/{n}", "inline", children=_refs("texts", [n + 1, n + 2])
        )
        for n in range(0, count, every)
    )
    children = ({"$ref": f"#/texts/{n}"} for n in range(count) if n % every not in {1, 2})
    return _document(children, groups, map(text, range(count)))


def one_table(size):
    """A named sheet of ten columns."""
    rows = size // 4700

    def row(number):
        return [
            {
                "row_span": 1,
                "col_span": 1,
                "start_row_offset_idx": number,
                "end_row_offset_idx": number + 1,
                "start_col_offset_idx": column,
                "end_col_offset_idx": column + 1,
                "text": _WORDS[(number * 31 + column * 997) % len(_WORDS)],
            }
            | dict.fromkeys(["column_header", "row_header", "row_section", "fillable"], False)
            for column in range(10)
        ]

    table = chain(
        ["[", _compact(_item("tables", 0, "#/groups/0", "table"))[:-1]],
        [f',"data":{{"num_rows":{rows},"num_cols":10,"table_cells":'],
        _array(chain.from_iterable(map(row, range(rows)))),
        [',"grid":'],
        _array(map(row, range(rows))),
        ["}}]"],
    )
    sheet = _item("groups", 0, "#/body", "sheet", name="Depot", children=_refs("tables", [0]))
    return _document(_refs("groups", [0]), [sheet], tables=table)


def write(path, texts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bundle:
        bundle.writestr("a.json", "".join(texts))
    return path
