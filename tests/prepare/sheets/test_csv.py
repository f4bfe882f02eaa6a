"""A CSV file keeps its real header and its columns, whatever stands above them."""

import pytest

from tests.prepare.sheets.books import prepared
from tests.prepare.sheets.reading import summary_of
from trio_adapter.prepare.sheets.delimited.files import MOST_CELLS

TABLE = "Boat,Berth,Fee\nTern,4,12.50\nPetrel,7,80\n"
INDEXED = "[Boat|Berth|Fee] [Tern|4|12.50] [Petrel|7|80]"


@pytest.mark.parametrize(
    ("above", "notes"),
    [
        ("", []),
        (",,\n\n", []),
        ("Fees,,\n,,\n", ["Fees"]),
        ("係留料金\n", ["係留料金"]),
        ('Fees: spring; draft\n"Net, of\ntax"\n', ["Fees: spring; draft", "Net, of", "tax"]),
        ("Account:,4410\nPrinted:,today\n\n", ["Account: 4410", "Printed: today"]),
        ("sep=,\nFees\n", ["Fees"]),
    ],
)
def test_notes_above_the_header_become_text(both, above, notes):
    for delimiter in ",\t":
        text = (above + TABLE).replace("\n", "\r\n")
        indexed = both.index(text.replace(",", delimiter).encode("utf-8-sig"), "a.csv")
        assert [line.replace("Net of", "Net, of") for line in indexed.lines] == [*notes, INDEXED]
        assert indexed.tables[0].table_header == [["Boat", "Berth", "Fee"]]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("Fees\nBoat;2024;2025\nTern;1,5;2,5\n", ["Fees", "[Boat|2024|2025] [Tern|1,5|2,5]"]),
        ("Boat;Fee, net\nTern;1,5\nGull;2,5\n", ["[Boat|Fee, net] [Tern|1,5] [Gull|2,5]"]),
        (",Fee\nTern,5\n", ["[|Fee] [Tern|5]"]),
        ("Boat,,\nTern,4,5\nGull,6,7\n", ["[Boat||] [Tern|4|5] [Gull|6|7]"]),
        ("Boat,Port\nTern,Oban,late\n", ["[Boat|Port|] [Tern|Oban|late]"]),
        ("Boat,Ports\nTern,a,b,c\nGull,d,e,f\n", ["[Boat|Ports||] [Tern|a|b|c] [Gull|d|e|f]"]),
        ("Fees, May\na,b,c,d\nx,1,2,3\n", ["Fees May", "[a|b|c|d] [x|1|2|3]"]),
        (",2024,\nItem,Plan,Real\nIce,1,2\n", ["[Item|2024 Plan|Real] [Ice|1|2]"]),
        (",In,,Out,\nItem,a,b,a,b\nIce,1,2,3,4\n", ["[Item|In a|In b|Out a|Out b] [Ice|1|2|3|4]"]),
        ("Fees\n,A,,B\nx,a,b,a,b\ny,1,2,3,4\n", ["Fees", "[x|A a|A b|B a|B b] [y|1|2|3|4]"]),
        ("Men\nPort,0-17,18+\nOban,4,5\n", ["Men", "[Port|0-17|18+] [Oban|4|5]"]),
        ("Port,Age\n,0-17,18-64,65+\nx,4,5,6\n", ["[Port|Age 0-17|18-64|65+] [x|4|5|6]"]),
        (",Fee\nTern,none\nGull,5\n", ["[|Fee] [Tern|none] [Gull|5]"]),
        ("Boat,Fee,Note\nTern,4\nGull,5,a;b\n", ["[Boat|Fee|Note] [Tern|4|] [Gull|5|a;b]"]),
        ("Start\n07:30\n08:15\n", ["[Start] [07:30] [08:15]"]),
        ("Note\nFog\nIce; snow\n", ["[Note] [Fog] [Ice; snow]"]),
        ("Note\nFog\nIce, snow\nRain\n", ["[Note] [Fog] [Ice, snow] [Rain]"]),
        ("a,b,c\n1,x;y\n2,x;y\n3,x;y,z\n", ["[a|b|c] [1|x;y|] [2|x;y|] [3|x;y|z]"]),
        ("Oban, May\nNet, due\na;b\nx;1,5\n", ["Oban, May", "Net, due", "[a|b] [x|1,5]"]),
        ('a,b\n1, "Tern" class\n', ['[a|b] [1| "Tern" class]']),
        ('a, b\n1, "Tern,Gull"\n', ["[a|b] [1|Tern,Gull]"]),
        ("Boat:Fee\nTern:4\n", ["[Boat|Fee] [Tern|4]"]),
        ("Leaves: weekdays\n06:45\n07:30\n", ["[Leaves: weekdays] [06:45] [07:30]"]),
        ("06:45\n07:30\n", ["[06:45] [07:30]"]),
        ("https://a.test\nhttps://b.test\n", ["[https://a.test] [https://b.test]"]),
        ("BMI,Age\n21,40\n", ["[BMI|Age] [21|40]"]),
        ("a,b\n1,2\0\n", ["[a|b] [1|2 ]"]),
        ("a,b\r1,2\r", ["[a|b] [1|2]"]),
        (",,\n", [",,"]),
        ("Song,Era\n'Twas,'90s\n", ["[Song|Era] ['Twas|'90s]"]),
    ],
)
def test_a_header_is_not_taken_for_a_note_nor_punctuation_for_a_delimiter(both, text, lines):
    assert both.index(text.encode(), "a.csv").lines == lines


@pytest.mark.parametrize(
    ("rows", "table"),
    [
        ('"Big" Jim,4\nClover,7', '["Big" Jim|4] [Clover|7]'),
        ('"Lee, A" jr,4', '["Lee, A" jr|4]'),
        ('1,"x\n2,y\n', '[1|"x] [2|y]'),
        ('1,"x\n2,"y, z"\n', '[1|"x] [2|y, z]'),
        ('5" nail,"a ""b"""\n', '[5" nail|a "b"]'),
    ],
)
def test_a_stray_quote_is_text_and_swallows_no_row(both, rows, table):
    assert both.index(f"a,b\n{rows}".encode(), "a.csv").lines == [f"[a|b] {table}"]


@pytest.mark.parametrize(
    "content",
    [
        TABLE.encode(),
        TABLE.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        'Boat,Note\nTärna,"Late, ""again""\nand again"\n'.encode(),
        b"%PDF-1.7\na,b\n",
    ],
)
def test_a_file_that_docling_reads_right_is_left_alone(content):
    assert prepared(content, "csv").content == content


def test_a_file_too_large_for_a_table_is_indexed_as_text(both):
    rows = ["a,b*,_c_,d"] * (MOST_CELLS // 4 + 1)
    indexed = both.index("\n".join(rows).encode(), "a.csv")
    assert (indexed.lines == rows, indexed.tables, indexed.warnings) == (True, [], [])
    ragged = b"a," * 1000 + b"\nb,c" * 1000
    with_a_long_cell = b"a," + b"b" * 100_000 + b"\nb,c" * 1000
    for content in ragged, with_a_long_cell:
        as_text = summary_of(content, "csv")
        assert as_text["table_headers"] == []
        assert "".join(as_text["indexed"].split()) == "#" + "".join(content.decode().split())
    quoted = b'"a","b"\n' * MOST_CELLS
    assert len(prepared(quoted, "csv").content) < len(quoted), "it could pass the size limit"
