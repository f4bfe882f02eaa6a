"""A CSV file keeps its real header and its columns, whatever stands above them."""

import pytest

from trio_adapter.causes import errors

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
def test_notes_above_the_header_become_text(local, above, notes):
    for delimiter in ",\t":
        text = (above + TABLE).replace("\n", "\r\n")
        indexed = local.index(text.replace(",", delimiter).encode("utf-8-sig"), "a.csv")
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
        (",2024,\nItem,Plan,Real\nIce,1,2\n", ["[|2024|] [Item|Plan|Real] [Ice|1|2]"]),
        ("Boat,Fee,Note\nTern,4\nGull,5,a;b\n", ["[Boat|Fee|Note] [Tern|4|] [Gull|5|a;b]"]),
        ("Start\n07:30\n08:15\n", ["[Start] [07:30] [08:15]"]),
        ("Note\nFog\nIce; snow\n", ["[Note] [Fog] [Ice; snow]"]),
        ("Note\nFog\nIce, snow\nRain\n", ["[Note] [Fog] [Ice, snow] [Rain]"]),
        ("a,b,c\n1,x;y\n2,x;y\n3,x;y,z\n", ["[a|b|c] [1|x;y|] [2|x;y|] [3|x;y|z]"]),
        ("Oban, May\nNet, due\na;b\nx;1,5\n", ["Oban, May", "Net, due", "[a|b] [x|1,5]"]),
        ('a,b\n1, "Tern" class\n', ['[a|b] [1| "Tern" class]']),
        ('a, b\n1, "Tern,Gull"\n', ["[a|b] [1|Tern,Gull]"]),
        ("Boat:Fee\nTern:4\n", ["[Boat|Fee] [Tern|4]"]),
        ("Song,Era\n'Twas,'90s\n", ["[Song|Era] ['Twas|'90s]"]),
    ],
)
def test_a_header_is_not_taken_for_a_note_nor_punctuation_for_a_delimiter(local, text, lines):
    assert local.index(text.encode(), "a.csv").lines == lines


def test_a_quote_that_never_closes_does_not_swallow_the_rows_below(local):
    assert local.failure(b'a,b\n1,"x\n2,y\n', "a.csv") == errors.CouldNotConvert.message
