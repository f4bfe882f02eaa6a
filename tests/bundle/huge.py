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


def _row(number):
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


def _sheet(tables, size):
    """A named sheet with so many tables of that size, each of ten columns."""
    rows = range(size // 4700)

    def table(number):
        yield "," * bool(number) + _compact(_item("tables", number, "#/groups/0", "table"))[:-1]
        yield f',"data":{{"num_rows":{len(rows)},"num_cols":10,"table_cells":'
        yield from _array(chain.from_iterable(map(_row, rows)))
        yield from chain([',"grid":'], _array(map(_row, rows)), ["}}"])

    children = _refs("tables", range(tables))
    sheet = _item("groups", 0, "#/body", "sheet", name="Depot", children=children)
    texts = chain(["["], chain.from_iterable(map(table, range(tables))), ["]"])
    return _document(_refs("groups", [0]), [sheet], tables=texts)


def one_table(size):
    return _sheet(1, size)


def many_tables(size, each=100_000):
    return _sheet(size // each, each)


def one_cell(paragraphs):
    """A cell of so many paragraphs. Its text is as long as they are, and has none of them."""
    numbers = range(paragraphs)
    cell = _row(0)[0] | {"ref": {"$ref": "#/groups/0"}}
    cell["text"] = " ".join(f"in{number}side the{number}text" for number in numbers)
    data = {"num_rows": 1, "num_cols": 1, "table_cells": [cell]}
    table = _item("tables", 0, "#/body", "table", children=_refs("groups", [0]), data=data)
    group = _item("groups", 0, "#/tables/0", "unspecified", children=_refs("texts", numbers))
    words = [f"in{number}deed the{number}rest" for number in numbers]
    texts = (_item("texts", n, "#/groups/0", "text", orig=w, text=w) for n, w in enumerate(words))
    return _document(_refs("tables", [0]), [group], texts, _array([table]))


def write(path, texts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bundle:
        bundle.writestr("a.json", "".join(texts))
    return path
