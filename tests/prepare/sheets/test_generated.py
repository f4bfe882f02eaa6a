"""Generated workbooks against their oracle. `make fuzz-documents` sends more through Docling."""

import random

import pytest

from tests.peers.stock_docling import convert
from tests.prepare.sheets import libreoffice
from tests.prepare.sheets.generated import faults_in, source_of
from tests.prepare.sheets.reading import summary_of
from trio_adapter.prepare.sheets import model
from trio_adapter.prepare.sheets.layout.blocks import blocks_of
from trio_adapter.prepare.sheets.layout.visible import drop_hidden


def test_the_prepared_copy_holds_what_the_reader_sees():
    for seed in range(80):
        name, content, truth = source_of(seed)
        if (suffix := name.partition(".")[2]) == "xlsx" or truth.unseen:  # or it may stay an ODS
            assert faults_in(summary_of(content, suffix), truth) == [], name


def _scattered(seed):
    """Cells of every kind in no order, some of them merged. Each has a number of its own."""
    draw, sheet, taken = random.Random(seed), model.Sheet(""), set()
    share = draw.choice([0.2, 0.6, 0.9])
    for row in range(1, draw.randint(2, 14)):
        cells, is_bold, forms = [], draw.random() < 0.3, draw.sample(["{}", "w{}", "w{}:"] * 2, 2)
        for column in range(1, 8) if draw.random() < 0.8 else []:
            bottom, right = (at + draw.choice([0] * 8 + [1, 3]) for at in (row, column))
            area = {(r, c) for r in range(row, bottom + 1) for c in range(column, right + 1)}
            if draw.random() < share and not area & taken:
                taken |= area
                text = draw.choice(forms).format(draw.choice([100, 1900]) + 10 * row + column)
                cells.append(model.Cell(row, column, text, is_bold=is_bold))
                sheet.merges += [model.Area(row, column, bottom, right)] * (len(area) > 1)
        sheet.rows += [cells] * bool(cells)
    return sheet


def test_no_layout_costs_a_cell():
    for seed in range(1000):
        sheet = _scattered(seed)
        texts = {cell.text for row in sheet.rows for cell in row}
        drop_hidden(sheet)
        cells = (cell for table in blocks_of(sheet) for row in table for cell in row)
        assert set(" ".join(cells).split()) == texts, seed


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
