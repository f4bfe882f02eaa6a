"""Generated files, judged by their outlines and compared with LightRAG's own parsers."""

import re

import pytest

from tests import ROOT
from tests.bundle import fuzz, oracle
from tests.bundle.known_faults import KNOWN, name_of
from tests.bundle.mending import recovered
from tests.bundle.outlines import joints_of
from tests.bundle.sources import TARGET
from tests.peers import lightrag, own_parsers

SEEDS = range(36)
MANUAL = " ".join((ROOT / "docs/results.md").read_text().split())
# Where LightRAG's own parsers do better, by the file's format, with the manual's words for it.
_IN_MARKUP = {
    "cut word": KNOWN["cut word"].in_manual,
    "flat heading": KNOWN["flat heading"].in_manual,
    "link target": "the targets of links",
    "sign of striking out": "that text is struck out",
}
WORSE = {
    **{(format_, way): words for format_ in ("md", "html") for way, words in _IN_MARKUP.items()},
    **{("md", way): KNOWN[way].in_manual for way in KNOWN if "Markdown" in way},
    ("docx", "flat heading"): KNOWN["flat heading"].in_manual,
}


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """Each is an outline, a format, and a file."""
    folder, made = tmp_path_factory.mktemp("sources"), []
    for seed in SEEDS:
        outline, format_, content = fuzz.source_of(seed)
        made.append((outline, format_, folder / f"{seed}.{format_}"))
        made[-1][2].write_bytes(content)
    return made


@pytest.fixture(scope="module")
def results(sources, index):
    bundles = (fuzz.by_stock_docling(file.name, file.read_bytes()) for _, _, file in sources)
    return [index(recovered(bundle)) for bundle in bundles]


def check(results, sources):
    for result, (outline, format_, file) in zip(results, sources, strict=True):
        assert fuzz.judge(result, outline, format_)[1] == [], file.name


def test_nothing_false_is_indexed_and_nothing_is_missing(results, sources):
    check(results, sources)


def test_nor_through_a_running_adapter_with_the_local_docling(start, sources):
    check(lightrag.parse(start().url, [file for _, _, file in sources], version="1.5.7"), sources)


@pytest.mark.parametrize("name", KNOWN)
def test_a_known_fault_is_still_there_and_stands_in_the_manual(index, name):
    file, content, indexed = KNOWN[name].sample
    result = index(recovered(fuzz.by_stock_docling(file, content)))
    assert oracle.plain(result["indexed"]).strip() == indexed
    assert KNOWN[name].in_manual in MANUAL


def as_read(text):
    """A language model reads through the markup that LightRAG's own parsers leave in."""
    text = re.sub(r"~~|</?s>|</?(?:p|li|t[dh]|h\d)>|<br>", " ", text)
    text = re.sub(r"\]\(http[^)]*\)|[*`\[]|</?(?!su[pb])\w[^>]*>", "", text)
    return oracle.plain(text)


def ways_in_which_ours_is_worse(ours, theirs, outline, format_):
    for fault in oracle.faults_in(ours, outline):
        if joint := fault.joint:
            owed = joint.before.text + oracle.owed_at(joint) + joint.after.text
            if owed in as_read(theirs["indexed"]):
                yield name_of(fault, outline, format_) or fault.kind
        else:
            yield fault.kind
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
            found = ways_in_which_ours_is_worse(ours, theirs, outline, format_)
            ways |= {(format_, way) for way in found}
    assert sorted(ways) == sorted(WORSE)
    assert [words for words in WORSE.values() if words not in MANUAL] == []
