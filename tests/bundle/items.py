"""Writes small DoclingDocuments item by item."""

import json

from tests.peers.docling import zip_of

WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"


def origin(mimetype, filename="a"):
    return {"mimetype": mimetype, "binary_hash": 1, "filename": filename}


def item(ref, label, parent="#/body", children=(), **members):
    if ref.startswith("texts"):
        members["orig"] = members["text"]
    links = {"parent": {"$ref": parent}, "children": [{"$ref": f"#/{each}"} for each in children]}
    return {"self_ref": f"#/{ref}", "label": label, "content_layer": "body"} | links | members


def document(*items, files=None, **members):
    """From a Word file, unless it is given another `origin`."""
    root = {"schema_name": "DoclingDocument", "version": "1.12.0", "name": "a"}
    root["origin"] = origin(WORD)
    for each in items:
        root.setdefault(each["self_ref"].split("/")[1], []).append(each)
    top = [{"$ref": each["self_ref"]} for each in items if each["parent"]["$ref"] == "#/body"]
    root["body"] = {"self_ref": "#/body", "children": top}
    return zip_of({"a.json": json.dumps(root | members)} | (files or {}))


def cell(text, row=0, column=0, **members):
    place = {"start_row_offset_idx": row, "start_col_offset_idx": column}
    place |= {"end_row_offset_idx": row + 1, "end_col_offset_idx": column + 1}
    return {"text": text} | place | members


def table_data(*cells, **members):
    return {"table_cells": cells, "num_rows": len(cells), "num_cols": 1} | members


def line(*pieces, **members):
    """Each piece is a text and its other members."""
    texts = [
        item(f"texts/{number}", parent="#/groups/0", text=text, **{"label": "text"} | more)
        for number, (text, more) in enumerate(pieces)
    ]
    children = [f"texts/{number}" for number in range(len(texts))]
    return document(item("groups/0", "inline", children=children), *texts, **members)
