"""What LightRAG's own parsers index of a deck or a workbook, it also gets through the adapter."""

import io
from datetime import datetime

import openpyxl
import pptx
import pytest
import xlsxwriter
from openpyxl.comments import Comment
from pptx.util import Inches

from tests import documents
from tests.peers import own_parsers
from tests.prepare import office_files


def every_layout():
    deck = pptx.Presentation()
    for number, layout in enumerate(deck.slide_layouts):
        slide = deck.slides.add_slide(layout)
        for slot in slide.placeholders:
            name = f"Slot {number}.{slot.placeholder_format.idx}"
            slot.text = name if slot == slide.shapes.title else f"{name} first\n{name} then"
    return documents.saved(deck)


def shapes():
    deck, inch = pptx.Presentation(), Inches(1)
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    slide.shapes.add_shape(1, inch, inch, inch, inch).text = "Sluice\vgate"
    slide.shapes.add_textbox(-3 * inch, inch, inch, inch).text = "Beside the slide"
    line = slide.shapes.add_textbox(inch, 3 * inch, inch, inch).text_frame.paragraphs[0]
    for number, piece in enumerate(["Fee 1", "2", ",500 & 渡轮 <נמל>"]):
        run = line.add_run()
        run.text, run.font.bold = piece, number == 1
    slide.shapes.add_group_shape().shapes.add_textbox(0, 5 * inch, inch, inch).text = "Grouped"
    return documents.saved(deck)


def ledger():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Ledger 2025"
    for row in [
        ["Harbour dues"],
        ["Boat", "Fee", "Paid", "Since", "Note"],
        ["Tern", 1200.5, True, datetime(2025, 3, 9, 17, 30), "渡轮"],
        ["Gull", -3, False, None, "#N/A"],
        [],
        ["Total", "=SUM(B3:B4)"],
    ]:
        sheet.append(row)
    sheet.merge_cells("A1:E1")
    sheet["B3"].comment = Comment("Disputed", "Ada")
    sheet["Z90"] = "Far corner"
    book.create_sheet("Ice").append(["Crushed", 0])
    return documents.saved(book)


def from_another_writer():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Crew")
        columns = [{"header": "Name"}, {"header": "Berth"}]
        sheet.add_table("B2:C4", {"columns": columns, "data": [["Ada", 4], ["Bo", 7]]})
        sheet.write_rich_string("B7", "Net ", book.add_format({"bold": True}), "of", " tax")
        sheet.write_url("B9", "https://example.org/tides", string="Tide tables")
    return file.getvalue()


FILES = {
    "plain.pptx": documents.make_pptx,
    "layouts.pptx": every_layout,
    "shapes.pptx": shapes,
    "comparison.pptx": office_files.comparison,
    "plain.xlsx": documents.make_xlsx,
    "ledger.xlsx": ledger,
    "crew.xlsx": from_another_writer,
    "spacers.xlsx": lambda: office_files.workbook(
        [["Account", None, 2024, None, 2025], ["Fuel", None, 410, None, 455]]
    ),
}


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    """For each file, its content and the lines that LightRAG makes of it."""
    files = [tmp_path_factory.mktemp("alone") / name for name in FILES]
    for file in files:
        file.write_bytes(FILES[file.name]())
    results = own_parsers.parse(files, "legacy")
    return {
        file.name: (file.read_bytes(), result["indexed"].splitlines())
        for file, result in zip(files, results, strict=True)
    }


def words_of(line):
    """Without either side's marks for a sheet and for a cell's edge."""
    line = line.strip("= ").removeprefix("Sheet: ") if line.startswith("===") else line
    return " ".join(line.translate(dict.fromkeys(b"[|]", " ")).split())


@pytest.mark.parametrize("name", FILES)
def test_each_of_its_lines_and_rows_is_indexed_whole(local, alone, name):
    content, lines = alone[name]
    theirs = list(filter(None, map(words_of, lines)))
    indexed = local.index(content, name)
    ours = [f" {words_of(line)} " for line in indexed.lines]
    assert len(theirs) > 1
    assert [line for line in theirs if not any(f" {line} " in each for each in ours)] == []
    assert indexed.warnings == []
