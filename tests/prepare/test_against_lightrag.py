"""What LightRAG's own parsers index of a deck, it also gets through the adapter."""

import pptx
import pytest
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
    slide.shapes.add_textbox(-inch, inch, 2 * inch, inch).text = "Over the edge"
    line = slide.shapes.add_textbox(inch, 3 * inch, inch, inch).text_frame.paragraphs[0]
    for number, piece in enumerate(["Fee 1", "2", ",500 & 渡轮 <נמל>"]):
        run = line.add_run()
        run.text, run.font.bold = piece, number == 1
    slide.shapes.add_group_shape().shapes.add_textbox(0, 5 * inch, inch, inch).text = "Grouped"
    return documents.saved(deck)


FILES = {
    "plain.pptx": documents.make_pptx,
    "layouts.pptx": every_layout,
    "shapes.pptx": shapes,
    "comparison.pptx": office_files.comparison,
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
    """Without the marks for a cell's edge."""
    return " ".join(line.translate(dict.fromkeys(b"[|]", " ")).split())


@pytest.mark.parametrize("name", FILES)
def test_each_of_its_lines_and_rows_is_indexed_whole(both, alone, name):
    content, lines = alone[name]
    theirs = list(filter(None, map(words_of, lines)))
    indexed = both.index(content, name)
    ours = [f" {words_of(line)} " for line in indexed.lines]
    assert len(theirs) > 1
    assert [line for line in theirs if not any(f" {line} " in each for each in ours)] == []
    assert indexed.warnings == []
