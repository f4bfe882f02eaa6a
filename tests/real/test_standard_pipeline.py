"""docling-serve's standard pipeline with its real OCR, up to the real LightRAG's chunks."""

import unicodedata

import pytest

from tests import documents
from tests.peers.adapter import run
from tests.peers.roads import Road
from tests.real import further_files, misread, pages_to_read
from tests.real.docling_serve import UNCHANGED, WITH_STAND_IN_LAYOUT, serving
from tests.real.lightrag_server import serving_lightrag
from trio_adapter.causes import errors
from trio_adapter.commands.for_lightrag import FURTHER_SUFFIXES

pytestmark = [pytest.mark.docling_serve, pytest.mark.timeout(900)]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("standard"), launcher=WITH_STAND_IN_LAYOUT) as server:
        yield server


@pytest.fixture(scope="module")
def road(server, tmp_path_factory):
    with Road(tmp_path_factory.mktemp("adapter"), **server.settings) as road:
        yield road


def test_lightrags_chunks_hold_what_a_reader_sees(road, tmp_path):
    files = misread.files() | {
        "scan.pdf": pages_to_read.scan(),
        "manual.pdf": pages_to_read.manual(),
    }
    with serving_lightrag("1.5.7", tmp_path / "lightrag", road) as lightrag:
        lightrag.index(files)
        assert set(lightrag.states().values()) == {"processed"}
        chunks = lightrag.chunks()
    # LightRAG asks for OCR of every page, which would lose the Russian and alter the name.
    for seen in [*misread.SEEN, pages_to_read.SCANNED_FACT, *pages_to_read.LOST_BY_OCR]:
        assert seen in chunks


def test_it_reads_each_suffix_that_lightrag_is_told_to_send(road):
    files = further_files.with_text() | further_files.pictures()
    assert files.keys() | further_files.WITHOUT_A_SAMPLE == set(FURTHER_SUFFIXES)
    for suffix, content in files.items():
        indexed = road.index(content, f"sample.{suffix}")
        assert (further_files.WORD in indexed.text, indexed.warnings) == (True, []), suffix


def test_a_pdfs_headings_have_their_levels(road):
    lines = road.index(pages_to_read.manual(), "manual.pdf").lines
    headings = [line for line in lines if line.startswith("#")]
    assert headings == ["# 1 Wiring", "## 1.1 Pins", "# 2 Sailing"]


def test_the_default_ocr_loses_the_scripts_that_the_manual_names(road):
    german, *others = [
        "Die Fähre verlässt Lübeck früh.",
        "Паром выходит на рассвете.",
        "Φεύγει πάλι την αυγή.",
        "Phà rời bến lúc rạng đông.",
    ]
    text = road.index(pages_to_read.scan_of(german, *others), "scripts.pdf").text
    assert [line for line in [german, *others] if line in text] == [german]


def test_the_default_ocr_gives_no_letter_of_hebrew_or_arabic(road):
    # reportlab neither joins letters nor draws from the right, so these are as they are drawn.
    hebrew, arabic = "המעבורת יוצאת עם שחר"[::-1], "\ufeb3\ufed4\ufef4\ufee8\ufe94"[::-1]
    text = road.index(pages_to_read.scan_of("The ferry leaves.", hebrew, arabic), "rtl.pdf").text
    assert "The ferry leaves." in text
    assert not [letter for letter in text if unicodedata.bidirectional(letter) in {"R", "AL"}]


def test_doctor_names_an_option_that_the_server_does_not_know(server):
    options = "table_mode=fast,ocr_language=de"
    result = run("doctor", **server.settings, adapter_upstream_options=options)
    assert result.returncode == 1
    assert "ignores ocr_language (did you mean ocr_lang?)." in result.stdout
    result = run("doctor", **server.settings)
    assert (result.returncode, "warning" in result.stdout) == (0, False)


def test_a_server_without_its_models_is_not_blamed_on_the_document(start, tmp_path):
    with serving(tmp_path, launcher=UNCHANGED, HF_HOME=tmp_path / "no-models") as server:
        assert start(server).failure(documents.make_docx(), "a.docx") == errors.ModelMissing.message
        assert errors.ModelMissing.message in run("doctor", **server.settings).stdout
