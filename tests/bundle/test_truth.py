"""Generated files, judged by their outlines and compared with LightRAG's own parsers."""

import re

import pytest

from tests import ROOT
from tests.bundle import fuzz, oracle
from tests.bundle.known_faults import KNOWN
from tests.bundle.mending import recovered
from tests.bundle.outlines import joints_of
from tests.bundle.sources import TARGET
from tests.peers import lightrag, own_parsers

SEEDS = range(36)
PAGES = [ROOT / "docs/results.md", ROOT / "docs/web-and-text.md"]
MANUAL = " ".join(word for page in PAGES for word in page.read_text().split())
# Where LightRAG's own parsers do better, by the file's format, with the manual's words for it.
_IN_MARKUP = {
    "link target": "the targets of links",
    "sign of striking out": "that text is struck out",
}
WORSE = {(format_, way): words for format_ in ("md", "html") for way, words in _IN_MARKUP.items()}


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """Each is an outline, a format, and a file."""
    folder, made = tmp_path_factory.mktemp("sources"), []
    for seed in SEEDS:
        name, content, outline = fuzz.source_of(seed)
        made.append((outline, name.removeprefix("a."), folder / f"{seed}{name}"))
        made[-1][2].write_bytes(content)
    return made


@pytest.fixture(scope="module")
def results(sources, index):
    copies = (fuzz.prepared(file.name, file.read_bytes()) for _, _, file in sources)
    return [index(recovered(fuzz.by_stock_docling(*copy))) for copy in copies]


def check(results, sources):
    for result, (outline, _, file) in zip(results, sources, strict=True):
        assert oracle.faults_in(result, outline) == [], file.name


def test_nothing_false_is_indexed_and_nothing_is_missing(results, sources):
    check(results, sources)


def test_nor_through_a_running_adapter_with_the_local_docling(start, sources):
    check(lightrag.parse(start().url, [file for _, _, file in sources], version="1.5.7"), sources)


@pytest.mark.parametrize("format_", ["docx", "html", "md"])
def test_docling_alone_still_gets_each_format_wrong(index, sources, format_):
    def faults(outline, file):
        bundle = fuzz.by_stock_docling(file.name, file.read_bytes())
        return oracle.faults_in(index(recovered(bundle)), outline)

    assert any(faults(outline, file) for outline, each, file in sources if each == format_)


@pytest.mark.parametrize("name", KNOWN)
def test_a_known_fault_is_still_there_and_stands_in_the_manual(index, name):
    file, content, indexed, in_manual = KNOWN[name]
    result = index(recovered(fuzz.by_stock_docling(*fuzz.prepared(file, content))))
    assert oracle.plain(result["indexed"]).strip() == indexed
    assert in_manual in MANUAL


def ways_in_which_ours_is_worse(ours, theirs, outline):
    """Its text is as the source has it, which another test shows."""
    if TARGET in theirs["indexed"] and TARGET not in ours["indexed"]:
        yield "link target"
    is_struck = any(joint.after.style == "struck" for joint in joints_of(outline))
    if is_struck and re.search("~~|<s>", theirs["indexed"]):
        yield "sign of striking out"
    if sum(map(bool, ours["table_headers"])) < sum(map(bool, theirs["table_headers"])):
        yield "table header"


def test_each_way_in_which_lightrag_alone_does_better_stands_in_the_manual(results, sources):
    ways = set()
    for engine, formats in {"native": {"docx", "md"}, "legacy": {"html"}}.items():
        pairs = [each for each in zip(results, sources, strict=True) if each[1][1] in formats]
        own = own_parsers.parse([source[2] for _, source in pairs], engine, version="1.5.7")
        for (ours, (outline, format_, _)), theirs in zip(pairs, own, strict=True):
            found = ways_in_which_ours_is_worse(ours, theirs, outline)
            ways |= {(format_, way) for way in found}
    assert sorted(ways) == sorted(WORSE)
    assert [words for words in WORSE.values() if words not in MANUAL] == []
