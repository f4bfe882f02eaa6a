"""The suffixes that LightRAG is told to send: Docling reads them, and none is worse off."""

import pytest

from tests import ROOT
from tests.real import further_files
from trio_adapter.commands.for_lightrag import FURTHER_SUFFIXES

WORD = "Kittiwake"
# LightRAG's own parser takes each of these, as it does any UTF-8 that is not blank.
ODD_FILES = {
    "one-word.csv": WORD,
    "only-a-header.csv": f"{WORD},Berth\n",
    "one-column.csv": f"Ship\n{WORD}\nPuffin\n",
    "ragged.csv": f"a,b\n1\n2,3,{WORD},5\n\n\n6,7\n",
    "open-quote.csv": f'a,b\n1,"{WORD}\n2,3\n',
    "prose.csv": f"Dear all,\n\nthe {WORD} is late. Sorry; we tried.\n",
    "like-a-bitmap.csv": f"BMW,Audi\n{WORD},2\n",
    "like-a-tune.csv": f"ID3,Name\n1,{WORD}\n",
    "like-json.csv": f'{{"ship": "{WORD}"}}\n',
    "a-web-page.csv": f"<!DOCTYPE html><html><body><p>{WORD}</p></body></html>",
    "a-null.csv": f"a,b\n1\0,{WORD}\n",
    "long-cell.csv": f"a,b\n{WORD},{'long ' * 40_000}\n",
    "old-mac.csv": f"a,b\r{WORD},2\r",
    "no-markup.htm": WORD,
    "fragment.htm": f"<td>{WORD}</td></div>",
    "like-a-bitmap.htm": f"BMW and {WORD}",
    "only-a-title.htm": f"<html><head><title>{WORD}</title></head><body></body></html>",
    "xml.htm": f'<?xml version="1.0"?><html><body><p>{WORD}</p></body></html>',
    "unclosed.htm": "<font>" * 2000 + WORD,
}


@pytest.mark.parametrize("name", ODD_FILES)
def test_a_file_that_lightrag_alone_would_take_does_not_fail(both, name):
    assert WORD in both.index(ODD_FILES[name].encode(), name).text


def test_the_local_docling_reads_each_further_kind_of_text(local):
    for suffix, content in further_files.with_text().items():
        indexed = local.index(content, f"sample.{suffix}")
        assert (further_files.WORD in indexed.text, indexed.warnings) == (True, []), suffix


def test_docling_knows_each_suffix_and_the_manual_names_it():
    from docling.datamodel.base_models import FormatToExtensions

    known = {suffix for suffixes in FormatToExtensions.values() for suffix in suffixes}
    assert known >= set(FURTHER_SUFFIXES)
    row = ", ".join(f"`{suffix}`" for suffix in FURTHER_SUFFIXES)
    assert f"| {row} |" in (ROOT / "docs/lightrag.md").read_text()
