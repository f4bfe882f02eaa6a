"""A PDF whose fonts name no letters is told from one with a few odd glyphs."""

import json

import pytest

from tests.bundle.items import document, item
from tests.harness.disk import Handle
from tests.peers.docling import zip_of
from trio_adapter.bundle.unmapped import is_mostly_unmapped

SENTENCE = "The ferry leaves at dawn"


def verdict(bundle):
    content = bytearray(bundle)
    return is_mostly_unmapped(lambda: Handle(content), lambda: None)


def saying(*texts):
    return document(*(item(f"texts/{n}", "text", text=text) for n, text in enumerate(texts)))


@pytest.mark.parametrize(
    "glyphs",
    [
        "GLYPH<12>GLYPH<7>",
        "GLYPH<c=3,font=/AAAAAA+Sans> GLYPH&lt;c=4,font=/AAAAAA+Sans&gt;",
        "/G12/G7/G33",
        "/gid00012/gid00007",
        "\ufffd\ufffd",
        "\ue012\ue007",
        "WKH\0IHUU\\",
    ],
)
def test_it_takes_most_of_the_text(glyphs):
    assert verdict(saying(SENTENCE, *[glyphs] * 30))
    assert not verdict(saying(glyphs, *[SENTENCE] * 30))


@pytest.mark.parametrize(
    "text",
    [
        "\uf0b7 Tides",
        "GLYPH<c=3,font=/Symbol>Tides",
        "渡轮在黎明时分出发",
        "see a/c12 on /G1 now",
        "",
    ],
)
def test_a_readable_text_is_not(text):
    assert not verdict(saying(*[text] * 30))


def test_nor_is_a_broken_result():
    garbled = saying("\ufffd\ufffd")
    foreign = [zip_of({"a.md": "a"}), zip_of({"a.json": r'{"text": "\x"}'})]
    quoted = zip_of({"a.json": json.dumps({"orig": '"text": "\ufffd\ufffd"'})})
    assert verdict(garbled)
    assert not any(map(verdict, [b"", b"PK\3\4", garbled[:-30], quoted, *foreign]))
