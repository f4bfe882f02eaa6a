"""Generated workbooks against their oracle. `make fuzz-documents` sends more through Docling."""

import pytest

from tests.peers.stock_docling import convert
from tests.prepare.sheets import libreoffice
from tests.prepare.sheets.generated import faults_in, source_of
from tests.prepare.sheets.reading import summary_of


def test_the_prepared_copy_holds_what_the_reader_sees():
    for seed in range(150):
        name, content, truth = source_of(seed)
        if (suffix := name.partition(".")[2]) == "xlsx" or truth.unseen:  # or it may stay an ODS
            assert faults_in(summary_of(content, suffix), truth) == [], name


def test_the_oracle_finds_fault_with_docling_alone():
    name, content, truth = source_of(1)
    alone = {"indexed": convert(name, content).export_to_markdown(), "table_headers": []}
    assert any(fault.startswith("hidden") for fault in faults_in(alone, truth))


def test_both_doclings_index_what_the_reader_sees(both):
    for seed in range(6):
        name, content, truth = source_of(seed)
        indexed = both.index(content, name)
        headers = [table.table_header for table in indexed.tables]
        result = {"indexed": "\n".join(indexed.lines), "table_headers": headers}
        assert faults_in(result, truth) == [], name


@pytest.mark.libreoffice
def test_they_read_the_same_once_libreoffice_has_saved_them(tmp_path):
    sources = [source for source in map(source_of, range(40)) if source[0].endswith(".xlsx")]
    for name, content, _ in sources:
        (tmp_path / name).write_bytes(content)
    libreoffice.convert(tmp_path, [name for name, _, _ in sources], "ods")
    for name, _, truth in sources:
        saved = (tmp_path / name).with_suffix(".ods").read_bytes()
        if truth.unseen:
            assert faults_in(summary_of(saved, "ods"), truth) == [], name
