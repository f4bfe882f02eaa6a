"""A sheet's tables are those that its reader sees: whole, in order, and under their headers."""

from datetime import date

import pytest

from tests.peers.stock_docling import convert
from tests.prepare.packages import members_of
from tests.prepare.sheets.books import C, Sheet, add_sheet, bold, ods, prepared, written, xlsx
from tests.prepare.sheets.reading import summary_of

_ = None
SPACER_COLUMNS = {
    "spacers": (
        [["科目", _, 2024, _, _, "Plan", "Gap"], ["燃料", _, 410, _, _, "455", 45]],
        ["[科目|2024|Plan|Gap] [燃料|410|455|45]"],
    ),
    "totals": (
        [["Item", _, "Q1"], ["A", _, 1], ["B", _, "n/a"], ["C", _, 2], [], ["Total", _, 3]],
        ["[Item|Q1] [A|1] [B|n/a] [C|2] [Total|3]"],
    ),
    "labels": (
        [["Port", "Ships", _, "Boat", _, "Crew"], ["Oban", 12, _, "Tern", _, 4]],
        ["[Port|Ships] [Oban|12]", "[Boat|Crew] [Tern|4]"],
    ),
    "a missing figure": (
        [["Port", _, "Fee"], ["Oban", _, 5], ["Mull"]],
        ["[Port|Fee] [Oban|5] [Mull|]"],
    ),
    "far": (
        [["Port", _, _, _, "Fee"], ["Oban", _, _, _, 5]],
        ["[Port] [Oban]", "[Fee] [5]"],
    ),
    "alike": ([["x", "y", _, "x", "z"], [1, 2, _, 5, 6]], ["[x|y] [1|2]", "[x|z] [5|6]"]),
    "years": (
        [["Port", _, "Year", "Tons"], ["Oban", _, 2023, 9], ["Mull", _, 2024, 4]],
        ["[Port] [Oban] [Mull]", "[Year|Tons] [2023|9] [2024|4]"],
    ),
    "dates": (
        [["Port", _, "Day", "Rain"], ["Oban", _, C(date(2025, 3, 9), 14), 4]],
        ["[Port] [Oban]", "[Day|Rain] [2025-03-09|4]"],
    ),
    "codes": (
        [["Port", _, "Part", "Stock"], ["Oban", _, C(42, "0000"), 4]],
        ["[Port] [Oban]", "[Part|Stock] [0042|4]"],
    ),
    "next numbers": (
        [["Item", _, "May", "June"], ["Rope", _, 5, 7], ["Tar", _, 6, 9]],
        ["[Item|May|June] [Rope|5|7] [Tar|6|9]"],
    ),
    "words": (
        [["Name", _, "Role", "Boat"], ["Ada", _, "Mate", "Tern"]],
        ["[Name|Role|Boat] [Ada|Mate|Tern]"],
    ),
    "a note at the side": (
        [["Item", "Fee"], ["A", 1], ["B", 2, _, "Ask Ada"], ["C", 3]],
        ["[Item|Fee] [A|1] [B|2] [C|3]", "Ask Ada"],
    ),
    "remarks": (
        [["Item", "Fee", _, "Remark"], ["A", 1, _, "Paid"], ["B", 2], ["C", 3, _, "Late"]],
        ["[Item|Fee|Remark] [A|1|Paid] [B|2|] [C|3|Late]"],
    ),
    "a shorter list at the side": (
        [["Item", "Fee", _, "Ports"], ["A", 1, _, "Oban"], ["B", 2, _, "Mull"], ["C", 3]],
        ["[Item|Fee] [A|1] [B|2] [C|3]", "[Ports] [Oban] [Mull]"],
    ),
    "many rows alike": (
        [["Item", "Fee", _, "Port", "Tons"], *[["A", 1, _, "Oban", 2]] * 20],
        ["[Item|Fee|Port|Tons]" + " [A|1|Oban|2]" * 20],
    ),
    "values that come again": (
        [["Job", "Fee", _, "State", "By"], ["A", 1, _, "open", "Bo"], ["B", 2, _, "open", "Cy"]],
        ["[Job|Fee|State|By] [A|1|open|Bo] [B|2|open|Cy]"],
    ),
    "scores": (
        [["Team", _, "Score", "Crowd"], ["Oban", _, "2-1", 90], ["Mull", _, "0-3", 70]],
        ["[Team|Score|Crowd] [Oban|2-1|90] [Mull|0-3|70]"],
    ),
    "two ledgers": (
        [["In", "Sum", _, "Out", "Sum"], ["Fees", 1, _, "Tar", 3], ["Fees", 2, _, "Tar", 4]],
        ["[In|Sum] [Fees|1] [Fees|2]", "[Out|Sum] [Tar|3] [Tar|4]"],
    ),
    "nothing but dates": (
        [["Job", "By", _, "From", "To"], ["Dig", "Bo", _, "2025-03-09", "2025-04-01"]],
        ["[Job|By|From|To] [Dig|Bo|2025-03-09|2025-04-01]"],
    ),
    "two rankings": (
        [["Boys", "Count", _, "Girls", "Count"], *[["Bo", 1, _, "Ada", 2]] * 20],
        ["[Boys|Count]" + " [Bo|1]" * 20, "[Girls|Count]" + " [Ada|2]" * 20],
    ),
    "a form": (
        [["From:", "May", _, "To:", "June"], ["Name:", "Ada", _, "Boat:", "Tern"]],
        ["[From:|May|To:|June] [Name:|Ada|Boat:|Tern]"],
    ),
    "two under one title": (
        [[C("Stock", across=5)], ["Rope", "Feet", _, "Tar", "Tins"], ["Hemp", 9, _, "Pine", 2]],
        ["Stock", "[Rope|Feet] [Hemp|9]", "[Tar|Tins] [Pine|2]"],
    ),
}
SPACER_ROWS = {
    "groups": (
        [
            ["Depot", "Note", "Vans"],
            [],
            ["Coast"],
            ["Oban", _, 1],
            [],
            ["Isles"],
            [],
            ["Mull", _, 2],
        ],
        ["[Depot|Note|Vans] [Coast||] [Oban||1] [Isles||] [Mull||2]"],
    ),
    "no corner": (
        [[_, 2023, 2024], [], ["Oban", 1950, 12], [], bold("Total", 1950, 12)],
        ["[|2023|2024] [Oban|1950|12] [Total|1950|12]"],
    ),
    "a bare total": ([["Item", "Fee"], ["A", 1], [], [_, 1]], ["[Item|Fee] [A|1] [|1]"]),
    "words": (
        [bold("Name", "Role"), ["Ada", "Mate"], [], ["Bo", "Cook"], ["Cy", "Hand"]],
        ["[Name|Role] [Ada|Mate] [Bo|Cook] [Cy|Hand]"],
    ),
    "two tables": (
        [["Van", "Miles"], ["Blue", 81], [], ["Crew"], ["Name", "Hours"], ["Ada", 38]],
        ["[Van|Miles] [Blue|81]", "Crew", "[Name|Hours] [Ada|38]"],
    ),
    "two of words": (
        [["Name", "Role"], ["Ada", "Mate"], [], ["Boat", "Port"], ["Tern", "Oban"]],
        ["[Name|Role] [Ada|Mate]", "[Boat|Port] [Tern|Oban]"],
    ),
    "words that are written alike": (
        [
            ["Who", "Is"],
            ["A Lee", "Mate"],
            ["B Ek", "Cook"],
            [],
            ["C Fox", "Hand"],
            ["D Orr", "Boy"],
        ],
        ["[Who|Is] [A Lee|Mate] [B Ek|Cook] [C Fox|Hand] [D Orr|Boy]"],
    ),
    "a second header that is written like a row": (
        [
            ["Who", "Is"],
            ["Al", "A mate"],
            ["Bo", "A cook"],
            [],
            ["Boat", "Its port"],
            ["Auk", "Oban"],
        ],
        ["[Who|Is] [Al|A mate] [Bo|A cook]", "[Boat|Its port] [Auk|Oban]"],
    ),
    "two headed by ranges": (
        [["Men", "0-14", "15+"], ["Oban", 5, 6], [], ["Pay", "10-19", "20+"], ["Oban", 7, 8]],
        ["[Men|0-14|15+] [Oban|5|6]", "[Pay|10-19|20+] [Oban|7|8]"],
    ),
    "ranges among amounts": (
        [["Item", "Days", "Kegs"], ["Tar", 5, 1], [], ["Oil", "3-4", "1-2"], ["Wax", 7, 2]],
        ["[Item|Days|Kegs] [Tar|5|1] [Oil|3-4|1-2] [Wax|7|2]"],
    ),
    "two headed by years": (
        [["Ships", 2021, 2022], ["Oban", 5, 6], [], ["Tons", 2023, 2024], ["Oban", 7, 8]],
        ["[Ships|2021|2022] [Oban|5|6]", "[Tons|2023|2024] [Oban|7|8]"],
    ),
    "two headed by sizes": (
        [
            bold("Oar", "Ash", "Elm", "Fir"),
            ["Fee", 5, 9, 6],
            [],
            bold("Boot", 8, 9, 10),
            ["Fee", 7],
        ],
        ["[Oar|Ash|Elm|Fir] [Fee|5|9|6]", "[Boot|8|9|10] [Fee|7||]"],
    ),
    "particulars above": (
        [["Account", 4410], ["Clerk", "Ada"], [], ["Item", "Fee"], ["Tar", 5]],
        ["[Account|4410] [Clerk|Ada]", "[Item|Fee] [Tar|5]"],
    ),
    "a value that comes again": (
        [["Name", "Role"], ["Ada", "Mate"], [], ["Bo", "Mate"], ["Cy", "Hand"]],
        ["[Name|Role] [Ada|Mate] [Bo|Mate] [Cy|Hand]"],
    ),
    "a code that comes again": (
        [["Part", "Stock"], ["A-1", 5], [], ["A-2", "soon"], ["A-3", 7]],
        ["[Part|Stock] [A-1|5] [A-2|soon] [A-3|7]"],
    ),
    "addresses": (
        [["Name", "Mail"], ["Ada", "ada@a.org"], [], ["Bo", "bo@a.org"], ["Cy", "cy@b.org"]],
        ["[Name|Mail] [Ada|ada@a.org] [Bo|bo@a.org] [Cy|cy@b.org]"],
    ),
    "two with numbered headers": (
        [["Hall 1", "Seats"], ["Hall 9", 5], [], ["Hall 2", "Desks"], ["Front", 7]],
        ["[Hall 1|Seats] [Hall 9|5]", "[Hall 2|Desks] [Front|7]"],
    ),
    "an amount like a year": (
        [["Item", "Fee"], ["Tar", 1200], ["Oil", 800], [], ["Rent", 2000], ["Gas", 90]],
        ["[Item|Fee] [Tar|1200] [Oil|800] [Rent|2000] [Gas|90]"],
    ),
    "two headed by one year": (
        [["Ships", 2024], ["Oban", 5], [], ["Tons", 2024], ["Mull", 7]],
        ["[Ships|2024] [Oban|5]", "[Tons|2024] [Mull|7]"],
    ),
    "settings": (
        [
            ["Key", "Is"],
            ["Mass", 3],
            ["Hull", "oak"],
            ["Beam", 2],
            ["Crew", 4],
            [],
            ["Rig", "yawl"],
        ],
        ["[Key|Is] [Mass|3] [Hull|oak] [Beam|2] [Crew|4] [Rig|yawl]"],
    ),
    "a bold row without figures": (
        [["Item", "Fee"], ["Tar", 5], [], bold("Oils", "n/a"), ["Whale", 2]],
        ["[Item|Fee] [Tar|5] [Oils|n/a] [Whale|2]"],
    ),
    "two that touch": (
        [bold("Van", "Miles"), ["Blue", 81], ["Crew"], bold("Name", "Hours"), ["Ada", 38]],
        ["[Van|Miles] [Blue|81]", "Crew", "[Name|Hours] [Ada|38]"],
    ),
    "bold rows that head no table": (
        [bold("Item", "Fee"), ["Tar", 5], bold("Sum", 2000), ["Tax", 4], bold(_, "%"), ["Up", 2]],
        ["[Item|Fee] [Tar|5] [Sum|2000] [Tax|4] [|%] [Up|2]"],
    ),
    "a total far below": (
        [["Item", "Fee"], ["Tar", 5], *[[]] * 9, bold("Total", 5)],
        ["[Item|Fee] [Tar|5] [Total|5]"],
    ),
    "far below": (
        [["Item", "Fee"], ["Tar", 5], [], [], [], [], ["Rate", 2]],
        ["[Item|Fee] [Tar|5]", "[Rate|2]"],
    ),
}
HEADERS = {
    "two rows": (
        [[C("Shop", down=2), C("Spring", across=2)], [_, "Plan", "Real"], ["Dairy", 1, 2]],
        ["[Shop|Spring Plan|Spring Real] [Dairy|1|2]"],
    ),
    "three rows": (
        [
            [_, C("Tons", across=3)],
            [_, C("In", across=2), _, C("Out", down=2)],
            ["Port", 2023, 2024],
            ["Oban", 1, 2, 3],
        ],
        ["[Port|Tons In 2023|Tons In 2024|Tons Out] [Oban|1|2|3]"],
    ),
    "not merged": (
        [[_, "May", _, "June"], ["Shop", "Plan", "Real", "Plan", "Real"], ["Dairy", 1, 2, 3, 4]],
        ["[Shop|May Plan|May Real|June Plan|June Real] [Dairy|1|2|3|4]"],
    ),
    "units": (
        [["Goods", "Weight"], [_, "kg"], ["Tar", 5]],
        ["[Goods|Weight kg] [Tar|5]"],
    ),
    "signs as units": (
        [["Goods", "Fee", "Share"], [_, "£", "%"], ["Tar", 5, 9]],
        ["[Goods|Fee £|Share %] [Tar|5|9]"],
    ),
    "units in brackets": (
        [["Time", "Mass"], ["(s)", "[kg]"], [1, 5]],
        ["[Time (s)|Mass [kg]] [1|5]"],
    ),
    "a first row without figures": (
        [["Port", "Tons", "Fee"], ["Oban", "(NA)", "-"], ["Mull", 5, 9]],
        ["[Port|Tons|Fee] [Oban|(NA)|-] [Mull|5|9]"],
    ),
    "a first row without a label": (
        [bold("Team", "Name", "Mark"), [_, "Ada", "absent"], ["Red", "Bo", 5]],
        ["[Team|Name|Mark] [|Ada|absent] [Red|Bo|5]"],
    ),
    "a second row of names beside its corner": (
        [[C("Port", down=2), "Agent", "Fee"], [_, "name", "net"], ["Oban", "Bo", 5]],
        ["[Port|Agent name|Fee net] [Oban|Bo|5]"],
    ),
    "ranges in its second row": (
        [["Port", C("Age", across=2)], [_, "0-17", "18+"], ["Oban", 5, 6]],
        ["[Port|Age 0-17|Age 18+] [Oban|5|6]"],
    ),
    "a title above numbered columns": (
        [["Rain"], ["Port", 1, 2, 3], ["Oban", 55, 61, 12]],
        ["Rain", "[Port|1|2|3] [Oban|55|61|12]"],
    ),
    "labels in the middle of their columns": (
        [[_, _, "In", _, _, "Out"], ["Port", *"abcabc"], ["Oban", *range(6)]],
        ["[Port|In a|In b|In c|Out a|Out b|Out c] [Oban|0|1|2|3|4|5]"],
    ),
    "a first group without a label": (
        [[_, _, "In", _, "Out"], ["Port", *"babab"], ["Oban", *range(5)]],
        ["[Port|b|In a|In b|Out a|Out b] [Oban|0|1|2|3|4]"],
    ),
    "three rows, not merged": (
        [
            [_, "M", _, _, _, "F"],
            [_, "In", _, "Out", _, "In", _, "Out"],
            ["Port", *"abababab"],
            *[["Oban", *range(8)]] * 2,
        ],
        [
            "[Port|M In a|M In b|M Out a|M Out b|F In a|F In b|F Out a|F Out b]"
            + " [Oban|0|1|2|3|4|5|6|7]" * 2
        ],
    ),
    "two languages": (
        [bold("Navire", "Prix"), bold("Boat", "Fee"), ["Tern", 5]],
        ["[Navire Boat|Prix Fee] [Tern|5]"],
    ),
    "a first row of words": (
        [["Name", "Mark"], ["Ada", "absent"], ["Bo", 5]],
        ["[Name|Mark] [Ada|absent] [Bo|5]"],
    ),
    "one row with a merged label": (
        [[C("Name", across=2), _, "Port"], ["Ada", "Lee", "Oban"], ["Bo", "Ek", "Mull"]],
        ["[Name|Name|Port] [Ada|Lee|Oban] [Bo|Ek|Mull]"],
    ),
    "particulars that touch it": (
        [["Fees"], ["Printed:", "today"], ["Boat", "Berth", "Fee"], ["Tern", 4, 9]],
        ["Fees", "Printed: today", "[Boat|Berth|Fee] [Tern|4|9]"],
    ),
    "a title and a unit on one row": (
        [["Fees", _, _, "£"], ["Boat", 2022, 2023, 2024], ["Tern", 4, 9, 6]],
        ["Fees £", "[Boat|2022|2023|2024] [Tern|4|9|6]"],
    ),
    "a form that touches it": (
        [["Name:", "Ada", "Rate:", 21], bold("Day", "In", "Out", "Pay"), ["Mon", 8, 16, 168]],
        ["[Name:|Ada|Rate:|21]", "[Day|In|Out|Pay] [Mon|8|16|168]"],
    ),
    "a blank row inside": (
        [[_, "Men", _, "Women"], [], ["Age", "No", "Rate", "No", "Rate"], ["Old", 1, 2, 3, 4]],
        ["[Age|Men No|Men Rate|Women No|Women Rate] [Old|1|2|3|4]"],
    ),
    "two rows above words": (
        [[C("Who", across=2), _, C("What", across=2)], [*"abcd"], [*"efgh"], [*"ijkl"]],
        ["[Who a|Who b|What c|What d] [e|f|g|h] [i|j|k|l]"],
    ),
    "numbers in its second row": (
        [[_, C("Boys", across=2), _, C("Girls", across=2)], ["Class", 8, 9, 8, 9], ["A", 1, 2, 3]],
        ["[Class|Boys 8|Boys 9|Girls 8|Girls 9] [A|1|2|3|]"],
    ),
    "a bold first row": (
        [bold("Task", "Owner"), bold("Build", "Ada"), ["Dig", "Bo"]],
        ["[Task|Owner] [Build|Ada] [Dig|Bo]"],
    ),
    "thousands": (
        [[_, 2023, 2024], [_, "£'000", "£'000"], ["Stock", 5, 7]],
        ["[|2023 £'000|2024 £'000] [Stock|5|7]"],
    ),
    "labels of panels": (
        [["Land", "Area"], [_, "West"], ["Bayern", 7], [_, "East"], ["Sachsen", 2]],
        ["[Land|Area] [|West] [Bayern|7] [|East] [Sachsen|2]"],
    ),
    "a short header": ([["Boat"], ["Tern", 4], ["Gull", 6]], ["[Boat|] [Tern|4] [Gull|6]"]),
}
NOTE = "Prices are without tax, and may change at any time without notice."
MERGES = {
    "a note in a box beside the rows": (
        [["Item", "Fee"], ["Tar", 5, C(NOTE, across=2, down=2)], ["Oil", 6]],
        [f"[Item|Fee|] [Tar|5|{NOTE}] [Oil|6|]"],
    ),
    "a long remark on two rows": (
        [["Item", "Fee", "Terms"], ["Tar", 5, C(NOTE, down=2)], ["Oil", 6]],
        [f"[Item|Fee|Terms] [Tar|5|{NOTE}] [Oil|6|{NOTE}]"],
    ),
    "titles and notes": (
        [
            [C("Fees", across=2, down=2)],
            [],
            [C("In May", across=2)],
            ["Boat", "Fee"],
            [C("Sail", across=2)],
            ["Tern", 4],
            [C("Net of tax", across=2)],
        ],
        ["Fees", "In May", "[Boat|Fee] [Sail|] [Tern|4]", "Net of tax"],
    ),
    "labels": (
        [["Area", "Mon", "Tue"], [C("North", down=2), 1, 2], [_, C("shut", across=2)]],
        ["[Area|Mon|Tue] [North|1|2] [North|shut|shut]"],
    ),
    "a form": (
        [
            [C("Item", across=3), _, _, C("Fee", across=2)],
            [C("Tar", across=3), _, _, C(5, across=2)],
        ],
        ["[Item|Fee] [Tar|5]"],
    ),
    "answers in a form": (
        [
            ["Name:", C("Ada", across=3)],
            ["From:", "May", "To:", "June"],
            ["Why:", C("Rest", across=3)],
        ],
        ["[Name:|Ada||] [From:|May|To:|June] [Why:|Rest||]"],
    ),
    "a total's label": (
        [["Item", "Unit", "Fee"], ["Tar", "kg", 5], [C("Total", across=2), _, 5]],
        ["[Item|Unit|Fee] [Tar|kg|5] [Total||5]"],
    ),
    "a value under a merge": ([[C("Fees", across=2), "Unseen"]], ["Fees"]),
}
STATISTICS = (
    [
        bold("Table 3: Landings by port"),
        ["Scotland, 2023 to 2024"],
        [_, _, _, _, _, _, "Tonnes"],
        [_, _, C("Cod", across=2), _, _, C("Crab", across=2)],
        ["Port", _, 2023, 2024, _, 2023, 2024],
        [],
        bold("All ports", _, 2050, 31, _, 12, 9),
        [],
        bold("West"),
        ["Oban [1]", _, 2000, "..", _, 5, 4],
        ["Mull", _, 50, 31, _, 7, "x"],
        [],
        ["Source: harbour returns"],
        [],
        [C("[1] With Kerrera.", across=7)],
    ],
    [
        *["Table 3: Landings by port", "Scotland, 2023 to 2024", "Tonnes"],
        "[Port|Cod 2023|Cod 2024|Crab 2023|Crab 2024] [All ports|2050|31|12|9] [West||||]"
        " [Oban [1]|2000|..|5|4] [Mull|50|31|7|x]",
        *["Source: harbour returns", "[1] With Kerrera."],
    ],
)
GROUPS = {"columns": SPACER_COLUMNS, "rows": SPACER_ROWS, "header": HEADERS, "merges": MERGES}
CASES = {
    f"{group}: {name}": case for group, cases in GROUPS.items() for name, case in cases.items()
}
# It has the workbook written anew, whatever its tables are like.
HIDDEN = Sheet([["x"]], "Hidden", hidden=True)


@pytest.mark.parametrize(("rows", "lines"), CASES.values(), ids=CASES)
def test_the_tables_are_those_that_a_reader_sees(rows, lines):
    assert summary_of(xlsx(Sheet(rows), HIDDEN), "xlsx")["indexed"].splitlines()[1:] == lines


def test_docling_finds_the_same_tables(both):
    cases = [*CASES.values(), STATISTICS]
    book = xlsx(*(Sheet(rows, str(number)) for number, (rows, _) in enumerate(cases)))
    wanted = [line for n, (_, lines) in enumerate(cases) for line in [f"# {n}", *lines]]
    assert both.index(book, "a.xlsx").lines == wanted


@pytest.mark.parametrize("make", [xlsx, ods])
def test_a_table_of_a_statistics_office_is_whole_under_its_header(both, make):
    rows, lines = STATISTICS
    book, name = make(Sheet(rows)), f"a.{make.__name__}"
    indexed = both.index(book, name)
    assert (indexed.lines, indexed.warnings) == (["# Data", *lines], [])
    assert indexed.tables[0].table_header == [indexed.tables[0].rows[0]]
    assert len(convert(name, book).tables) > 5, "Docling may no longer need the repair"


def test_a_label_that_is_centred_across_columns_heads_each():
    def write(book):
        rows = [["Port", "In", _, "Out"], [_, "Tons", "Value", "Kegs"], ["Oban", 1, 2, 3]]
        centred = book.add_format({"align": "center_across"})
        add_sheet(book, Sheet(rows)).write_row("B1", ["In", "", "Out"], centred)

    assert "[Port|In Tons|In Value|Out Kegs]" in summary_of(written(write), "xlsx")["indexed"]


def test_a_range_that_is_formatted_as_a_table_keeps_its_header():
    def write(book):
        sheet = add_sheet(book, Sheet([["Rate", 21]]))
        columns = [{"header": "Boat"}, {"header": "Fee"}]
        sheet.add_table("A2:B3", {"columns": columns, "data": [["Tern", 4]]})

    assert summary_of(written(write), "xlsx")["table_headers"][1] == [["Boat", "Fee"]]


def test_a_stray_wide_row_does_not_widen_a_long_table():
    rows = [["Boat", "Fee"], *[["Tern", 4]] * 2000, ["Wide"] * 1000]
    cells = members_of(prepared(ods(Sheet(rows)), "ods").content)["xl/worksheets/sheet1.xml"]
    assert (cells.count(b"Tern"), cells.count(b"Wide")) == (2000, 1000)
    assert cells.count(b"<c ") < 200_000
