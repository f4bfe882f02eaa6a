"""Each way of mending, beside the documents that it must leave alone."""

import json

import pytest

from tests.bundle import cases, huge
from tests.bundle.items import document, item
from tests.bundle.mending import json_of, mend, recovered
from tests.peers.docling import zip_of
from trio_adapter.bundle.long_json import values
from trio_adapter.bundle.recovery import logos
from trio_adapter.settings import Recovery


@pytest.mark.parametrize("name", cases.CASES)
def test_the_index_says_what_the_document_does(index, monkeypatch, name):
    bundle, expected = cases.CASES[name]
    mended = recovered(bundle, validates="newer" not in name)
    assert cases.spaced(index(mended)) == expected
    paths_only, _ = mend(bundle, adapter_recover_text=Recovery.OFF)
    assert (mended == paths_only) == (cases.spaced(index(paths_only)) == expected)
    # With short pages, a small document takes the paths that a huge one does.
    monkeypatch.setattr(values, "PAGE_LENGTH", 200)
    assert json.loads(json_of(mend(bundle)[0])) == json.loads(json_of(mended))


@pytest.mark.parametrize(
    ("levels", "paths", "outcome"),
    [
        ([1, 1, 1], "A B C", "recovered"),
        ([1, 2, 2, 1], "A AB AC D", "recovered"),
        ([0, 3, 3, 1], "A AB AC AD", "recovered"),
        ([1, 0, 2, 2, 0, 1], "A B BC BD E EF", "recovered"),
        ([3, 2, 1], "A B C", "recovered"),
        ([0, 1, 2, 1, 0, 1], "A AB ABC AD E EF", "not_needed"),
        ([1, 2, 4], "A AB ABC", "not_needed"),
    ],
)
def test_each_heading_has_its_true_parents(index, levels, paths, outcome):
    bundle = cases.headings(*levels)
    assert index(recovered(bundle))["outline"] == [list(path) for path in paths.split()]
    assert mend(bundle)[1] == outcome


def test_what_a_newer_schema_adds_stays_as_it_is():
    formatting = {"script": "sideways", "glow": 3}
    items = [
        item("texts/0", "section_header", text="A", level=1, mood={"calm": [1.5, None]}),
        item("texts/1", "section_header", text="B", level=1),
        item("texts/2", "aside", text="C", formatting=formatting),
        item("texts/3", "text", text="D", content_layer="margin"),
        item("videos/0", "video", children=["texts/4"]),
        item("texts/4", "text", "#/videos/0", text="E"),
    ]
    bundle = document(*items, version="1.99.0", reviewers=[{"name": "F"}])
    expected = json.loads(json_of(bundle))
    for heading in expected["texts"][:2]:
        heading["label"] = "title"
        del heading["level"]
    assert json.loads(json_of(mend(bundle)[0])) == expected


def test_past_the_most_pictures_all_stay(monkeypatch):
    bundle, _ = cases.PICTURES["a logo"]
    monkeypatch.setattr(logos, "_MOST_PICTURES", 3)
    assert mend(bundle) == (bundle, "not_needed")


def test_a_long_cell_gets_every_paragraph_that_its_text_lacks():
    original = json.loads("".join(huge.one_cell(500)))
    [table] = json.loads(json_of(mend(zip_of({"a.json": json.dumps(original)}))[0]))["tables"]
    text = original["tables"][0]["data"]["table_cells"][0]["text"]
    paragraphs = [each["text"] for each in original["texts"]]
    assert table["data"]["table_cells"][0]["text"] == " ".join([text, *paragraphs])
