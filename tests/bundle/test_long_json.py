"""Reading and writing in pages gives what the `json` module gives."""

import json
from unittest.mock import patch

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from trio_adapter.bundle.long_json import values
from trio_adapter.bundle.long_json.edits import Edits, Spot
from trio_adapter.bundle.long_json.source import OverLimit, Source
from trio_adapter.bundle.long_json.writer import write

texts = st.text('ab"\\/[]{},: \né\U0001f600\ud800', max_size=30)
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | texts
anything = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=6) | st.dictionaries(texts, inner, max_size=3)
)


def read(text, step=7):
    data = text.encode(errors="backslashreplace")
    chunks = [data[start : start + step] for start in range(0, len(data), step)]
    return values.Values(Source(lambda: iter(chunks), len(data), lambda: None), bool)


@settings(max_examples=60)
@given(st.lists(anything, max_size=6), st.integers(8, 80), st.sampled_from([None, 1]), st.randoms())
@example(['\\"' * 2000, {"a": ["b" * 2000] * 2}, 1234567890.125e30], 9, None, None)
def test_an_edited_list(elements, page_length, indent, chance):
    with patch.multiple(values, PAGE_LENGTH=page_length, LONGEST_STRING=1100, _PAGES_AHEAD=2):
        text = json.dumps({"a": elements, "b": elements}, indent=indent, ensure_ascii=False)
        document = read(text)
        edits, expected = Edits(), []
        for index, element in enumerate(elements):
            spot = Spot(document.root_page, (0, "a")).element(document.root["a"], index)
            if chance and chance.random() < 0.3:
                edits.remove(spot)
            else:
                expected.append(element)
            if not chance or chance.random() < 0.3:
                edits.insert_after(spot, [index])
                expected.append([index])
        edits.append("b", "\ud800")
        written = json.loads(b"".join(write(document, edits)).decode())
    assert written == json.loads(json.dumps({"a": expected, "b": [*elements, "\ud800"]}))


def test_an_object_of_very_many_members_stays_in_the_text(monkeypatch):
    monkeypatch.setattr(values, "_LONGEST_OBJECT", 1000)
    root = {"pages": dict.fromkeys(map(str, range(5000)), 0), "list": [0] * 20_000}
    document = read(json.dumps(root), step=4096)
    assert isinstance(document.root["pages"], values.Stretch)
    assert json.loads(b"".join(write(document, Edits()))) == root


def test_long_white_space_is_stepped_over(monkeypatch):
    monkeypatch.setattr(values, "PAGE_LENGTH", 8)
    assert read((" " * 600).join(["", "{", '"a"', ":", "1", "}", ""])).root == {"a": 1}


def test_very_many_tiny_elements_are_given_up(monkeypatch):
    monkeypatch.setattr(values, "PAGE_LENGTH", 8)
    monkeypatch.setattr(values, "_PAGES_AHEAD", 1)
    monkeypatch.setattr(values, "_LEAST_ELEMENTS", 20)
    assert len(read(json.dumps([[0] * 9] * 2)).root) == 2
    with pytest.raises(OverLimit):
        read(json.dumps([[0] * 10] * 2))


def test_a_text_that_ends_with_a_full_chunk_gets_no_empty_one(monkeypatch):
    monkeypatch.setattr("trio_adapter.bundle.long_json.writer.BUNDLE_CHUNK", 7)
    assert list(write(read('{"a":1}'), Edits())) == [b'{"a":1}']


@pytest.mark.parametrize(
    "ending",
    ["[1,]}", "[1 2]}", '{"a" 1}}', '{"a":1,}}', "{1:2}}", '"a', "[1", "[1}}", "1}}", "x}"],
)
def test_what_is_no_json_is_refused(monkeypatch, ending):
    monkeypatch.setattr(values, "PAGE_LENGTH", 8)
    with pytest.raises(ValueError, match=r"^$"):
        read('{"a long key":' + ending)
