"""What the schema allows, though the backends that run here do not make it."""

import json

import pytest

from tests.bundle.items import cell, document, item, line, table_data
from tests.bundle.mending import json_of, mend, recovered
from tests.peers.docling import zip_of
from trio_adapter.bundle.long_json.values import LONGEST_STRING
from trio_adapter.bundle.recovery import forms, walk


def nested_tables(outer, inner):
    data = table_data(cell(outer, ref={"$ref": "#/tables/1"}))
    return document(
        item("tables/0", "table", children=["tables/1"], data=data),
        item("tables/1", "table", "#/tables/0", data=table_data(cell(inner))),
    )


def picture_at(uri):
    """In a form, where LightRAG does not look."""
    image = {"mimetype": "image/png", "dpi": 72, "size": {"width": 1, "height": 1}, "uri": uri}
    return document(
        item("form_items/0", "form", children=["pictures/0"], graph={}),
        item("pictures/0", "picture", "#/form_items/0", image=image),
    )


BOLD, STRUCK = {"formatting": {"bold": True}}, {"formatting": {"strikethrough": True}}
LONG = "x" * (LONGEST_STRING + 1)
HEADING = [
    item("texts/0", "title", children=["groups/0"], text=""),
    item("groups/0", "inline", "#/texts/0", ["texts/1", "texts/2"]),
    item("texts/1", "text", "#/groups/0", text="Sea"),
    item("texts/2", "text", "#/groups/0", text="bird"),
]
GRAPH = {
    "cells": [
        {"label": "value", "cell_id": 0, "text": "Tern", "orig": ""},
        {"label": "key", "cell_id": 1, "text": "Name:", "orig": ""},
        {
            "label": "key",
            "cell_id": 2,
            "text": "Said",
            "orig": "",
            "item_ref": {"$ref": "#/texts/0"},
        },
    ],
    "links": [
        {"label": "to_key", "source_cell_id": 0, "target_cell_id": 1},
        {"label": "to_value", "source_cell_id": 1, "target_cell_id": 0},
    ],
}
CASES = {
    "pieces that carry their spaces": (document(*HEADING), "# Seabird"),
    "pieces of an older schema": (document(*HEADING, version="1.7.0"), "# Sea bird"),
    "a sheet of OpenDocument": (document(item("groups/0", "section", name="sheet: A")), "# A"),
    "a grid of the header alone": (
        document(
            item("tables/0", "table", data=table_data(cell("a"), cell("b", 1), grid=[[cell("a")]]))
        ),
        "[a] [b]",
    ),
    "a table that is itself a cell": (nested_tables("outer", "inner"), "[outer]\n[inner]"),
    "a table in a very long cell": (nested_tables(LONG, "inner"), f"[{LONG}]\n[inner]"),
    "a very long table in a cell": (nested_tables("outer", LONG), f"[outer]\n[{LONG}]"),
    "a number that is partly bold": (line(("10", BOLD), ("12", {})), "1012"),
    "a correction after a number": (line(("10", STRUCK), ("12", {})), "10 12"),
    "a correction before a number": (line(("12", {}), ("10", STRUCK)), "12 10"),
    "a struck-out number that is partly bold": (
        line(("1", STRUCK), ("0", {"formatting": {"strikethrough": True, "bold": True}})),
        "10",
    ),
    "a line of an older schema": (line(("Sea", BOLD), ("bird", {}), version="1.7.0"), "Sea bird"),
    "a heading whose line has only a table": (
        document(
            item("texts/0", "title", children=["groups/0"], text=""),
            item("groups/0", "inline", "#/texts/0", ["tables/0"]),
            item("tables/0", "table", "#/groups/0", data=table_data(cell("a"))),
        ),
        "[a]",
    ),
    "a heading whose line has a table too": (
        document(
            HEADING[0],
            item("groups/0", "inline", "#/texts/0", ["texts/1", "tables/0", "texts/2"]),
            *HEADING[2:],
            item("tables/0", "table", "#/groups/0", data=table_data(cell("a"))),
        ),
        "# Seabird\n[a]",
    ),
    "a heading with a hidden piece": (
        document(*HEADING[:3], HEADING[3] | {"content_layer": "invisible"}),
        "# Sea",
    ),
    "a hidden caption": (
        document(
            item("tables/0", "table", children=["texts/0"], data=table_data(cell("a"))),
            item("texts/0", "caption", "#/tables/0", text="Hidden", content_layer="invisible"),
        ),
        "[a]",
    ),
    "a chart without data": (
        document(
            item("texts/0", "text", text="Said"),
            item(
                "pictures/0",
                "chart",
                meta={"tabular_chart": {"title": "Catch", "chart_data": table_data()}},
            ),
        ),
        "Said",
    ),
    "a section under two hidden headings": (
        document(
            item("texts/0", "title", children=["texts/1"], text="A", content_layer="invisible"),
            item("texts/1", "title", "#/texts/0", ["texts/2"], text="B", content_layer="invisible"),
            item("texts/2", "text", "#/texts/1", text="Shown"),
        ),
        "Shown",
    ),
    "a table inside a figure": (
        document(
            item("pictures/0", "picture", children=["texts/0", "tables/0"]),
            item("texts/0", "text", "#/pictures/0", text="lettering"),
            item("tables/0", "table", "#/pictures/0", data=table_data(cell("a"))),
        ),
        "[a]\nlettering",
    ),
    "a caption that no item lists as its child": (
        document(
            item("pictures/0", "picture", captions=[{"$ref": "#/texts/0"}]),
            item("texts/0", "caption", "#/pictures/0", text="A tern"),
        ),
        "A tern",
    ),
    "a key-value region": (
        document(
            item("texts/0", "text", text="Said"),
            item("key_value_items/0", "key_value_region", graph=GRAPH),
        ),
        "Said\nName: Tern",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_it_is_indexed(index, case):
    bundle, expected = CASES[case]
    assert index(recovered(bundle))["indexed"] == expected


def test_a_hidden_caption_stays_hidden():
    bundle, _ = CASES["a hidden caption"]
    assert mend(bundle) == (bundle, "not_needed")


@pytest.mark.parametrize(
    ("uri", "parent"),
    [("data:image/png;base64,AAAA", "#/body"), ("data:image/png,AAAA", "#/form_items/0")],
)
def test_an_embedded_picture_is_lifted_if_lightrag_can_decode_it(uri, parent):
    [picture] = json.loads(json_of(recovered(picture_at(uri))))["pictures"]
    assert picture["parent"] == {"$ref": parent}


@pytest.mark.parametrize(
    ("case", "module", "limit", "needed"),
    [
        ("a key-value region", forms, "_MOST_ENTRIES", 5),
        ("pieces that carry their spaces", walk, "_MOST_PARTS", 2),
    ],
)
def test_an_item_of_too_many_parts_is_given_up(monkeypatch, case, module, limit, needed):
    bundle, _ = CASES[case]
    monkeypatch.setattr(module, limit, needed)
    assert mend(bundle)[1] == "recovered"
    monkeypatch.setattr(module, limit, needed - 1)
    assert mend(bundle) == (bundle, "over_limit")


@pytest.mark.parametrize(
    "bundle",
    [
        document(*HEADING, version="2.0.0"),
        document(*HEADING, schema_name="Other"),
        document(*HEADING, texts=None),
        document(*HEADING, item("tables/0", "table", data=7)),
        document(*HEADING, item("texts/3", "text", text="a", children=["texts/9"])),
        zip_of({"a.json": json_of(document(*HEADING)) + b"{}"}),
        zip_of({"a.json": json_of(document(*HEADING)).replace(b"Sea", b"\xff")}),
        zip_of({"a.json": '{"a":' * 20_000 + "0" + "}" * 20_000}),
    ],
    ids=lambda _: "",
)
def test_what_is_not_understood_passes_as_it_is(bundle):
    mended, outcome = mend(bundle)
    assert mended == bundle
    assert outcome == "not_understood"


def test_an_item_that_is_its_own_child_passes_as_it_is():
    """Python's version decides which runs out first: its stack, or the limit on visits."""
    bundle = document(*HEADING, item("texts/3", "paragraph", text="", children=["texts/3"]))
    assert mend(bundle) in {(bundle, "not_understood"), (bundle, "over_limit")}


def test_a_tree_that_lists_its_items_many_times_over_is_given_up():
    groups = [
        item(f"groups/{n}", "section", "#/texts/0", [f"groups/{n + 1}"] * 2 * (n < 40))
        for n in range(41)
    ]
    bundle = document(item("texts/0", "paragraph", text="", children=["groups/0"]), *groups)
    assert mend(bundle) == (bundle, "over_limit")
