"""A value reads as its number format shows it."""

import csv
import random
from datetime import date
from pathlib import Path

import pytest

from tests.prepare.packages import edited
from tests.prepare.sheets import libreoffice
from tests.prepare.sheets.books import C, Sheet, written, xlsx
from tests.prepare.sheets.reading import summary_of
from trio_adapter.prepare.sheets.formats.showing import NumberFormat

MARCH_9 = 45725  # of 2025
ACCOUNTING = r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)'
CASES = {
    "codes": [
        (1067, "00000", "01067"),
        (0, "000", "000"),
        (123456, "0000", "123456"),
        (78051120, r"000\-00\-0000", "078-05-1120"),
        (42, '"INV-"0000', "INV-0042"),
        (123456789, r"0#\ ##\ ##\ ##\ ##", "01 23 45 67 89"),
        (2134, "[<=99999]00000;00000-0000", "02134"),
        (21340001, "[<=99999]00000;00000-0000", "02134-0001"),
        (7, "[Blue][$-409]000_)", "007"),
    ],
    "durations": [
        (1.5625, "[h]:mm", "37:30"),
        (0.3125, "[hh]:mm:ss", "07:30:00"),
        (-0.0625, "[h]:mm", "-1:30"),
        (-0.0625, r"[h]:mm;\([h]:mm\)", "(1:30)"),
        (3725.5 / 86400, "[mm]:ss.0", "62:05.5"),
        (2.25, '[h]" h "mm" min"', "54 h 00 min"),
    ],
    "amounts": [
        (840.5, '"CHF" #,##0.00', "CHF 840.50"),
        (-1715.25, "#,##0.00\\ [$€-407]", "-1,715.25 €"),
        (1200, '"$"#,##0.00', "$1,200.00"),
        (-1200, ACCOUNTING, "$ (1,200.00)"),
        (0, ACCOUNTING, "$ -"),
        (-5, r'_-* #,##0.00\ "€"_-;\-* #,##0.00\ "€"_-', "-5.00 €"),
        (0.125, "+0.0%;-0.0%", "+12.5%"),
        (-0.043, "+0.0%;-0.0%", "-4.3%"),
        (12.5, r"0.0\%", "12.5%"),
        (482400, '#,##0,"k"', "482k"),
        (1250000, '[>=1000000]0.00,,"M";[>=1000]0,"k";0', "1.25M"),
        (25, 'General "kg"', "25 kg"),
        (1234.5, "#,##0.00 USD", "1,234.50 USD"),
        (1234.5, "CHF 0.00", "CHF 1234.50"),
        (25, "0 kg", "25 kg"),
        (2.675, "0.00", "2.68"),
        (12345, "0.00E+00", "1.23E+04"),
        (1.75, "# ?/?", "1 3/4"),
        (-1, '"yes";"no"', "no"),
        (5, ";;;", ""),
    ],
    "digits that are dropped": [
        (0.004, "0.00", "0.00 (0.004)"),
        (-0.004, "0.00", "0.00 (-0.004)"),
        (2.6, "0", "3 (2.6)"),
        (97400, '#,##0,"k"', "97k (97400)"),
        (97000, '#,##0,"k"', "97k"),
        (123.4, "0", "123"),
        (0.1 + 0.2, "0.00", "0.30"),
        (0.1 + 0.2 - 0.3, "0.00", "0.00"),
    ],
    "no format": [
        (10741.2 - 10000, "General", "741.2"),
        (741.200000000001, "General", "741.2"),
        (1e6 + 0.1 - 1e6, "General", "0.1"),
        (1 / 3, "General", "0.333333333"),
        (51.4778123456, "General", "51.4778123456"),
        (0.00001, "General", "0.00001"),
        (2024, "General", "2024"),
        (1.23456789012345e17, "General", "123456789012345000"),
        (6.022e23, "General", "6.022E+23"),
        (1067.5, "@", "1067.5"),
    ],
    "dates": [
        (MARCH_9, r"[$-409]mmm\-yy;@", "Mar-25"),
        (MARCH_9, "dddd, d mmmm yyyy", "Sunday, 9 March 2025"),
        (MARCH_9, 'yyyy"年"m"月"', "2025年3月"),
        (MARCH_9, "DD.MM.YYYY", "09.03.2025"),
        (MARCH_9, r"[$-F800]dddd\,\ mmmm\ dd\,\ yyyy", "2025-03-09"),
        (MARCH_9 + 0.75, "m/d h:mm AM/PM", "3/9 6:00 PM"),
        (0.75, '[$-804]上午/下午h"时"mm"分"', "下午6时00分"),
        (0.3125 - 1e-12, "hh:mm", "07:30"),
        (1, "yyyy-mm-dd", "1900-01-01"),
    ],
    "not understood": [
        (1234.5, "[DBNum1]0.00", "1234.5"),
        (MARCH_9, '[$-411]ggge"年"m"月"d"日"', "2025-03-09"),
        (MARCH_9, "[$-107041E]mmmm yyyy", "2025-03"),
        (MARCH_9, "yyyy/m/d(aaa)", "2025-03-09"),
        (MARCH_9, 'ggge"年"m"月"', "2025-03"),
        (-3, "yyyy-mm-dd", "-3"),
        (1e12, "yyyy-mm-dd", "1000000000000"),
    ],
}


@pytest.mark.parametrize("cases", CASES.values(), ids=CASES)
def test_a_value_is_shown_as_its_format_says(cases):
    assert [(value, code, NumberFormat(code).show(value)) for value, code, _ in cases] == cases


def test_no_code_raises_an_error():
    draw = random.Random(0)
    for _ in range(5000):
        code = "".join(draw.choices([*'0#?,.%/;"\\_*[]@ -ymdhsE+1', "[h]", "[>1]", "A/P"], k=6))
        format_ = NumberFormat(code)
        assert all(isinstance(format_.show(value), str) for value in (0, -1.5, 45725.3, 1e300))


def test_each_kind_of_cell_is_indexed_as_it_is_shown(both):
    cells = [
        (C(1067, "00000"), "01067"),
        (C(MARCH_9, 14), "2025-03-09"),
        (C(MARCH_9, 17), "Mar-25"),
        (C("7", "000"), "7"),
        (C("Oban", '@" (port)"'), "Oban (port)"),
        (C("Unseen", ";;;"), ""),
        (True, "TRUE"),
        ("a\x07b <i> &amp;", "a b <i> &amp;"),
    ]
    [table] = both.index(xlsx(Sheet([["Is", cell] for cell, _ in cells])), "a.xlsx").tables
    assert table.rows == [["Is", text] for _, text in cells]


@pytest.mark.parametrize(("charset", "shown"), [(134, "2025-03"), (128, "2025-03-09")])
def test_a_format_that_is_a_month_in_china_is_a_day_in_japan(charset, shown):
    book = edited(xlsx(Sheet([[C(MARCH_9, 17)]])), "xl/styles.xml", 'FmtId="17"', 'FmtId="57"')
    book = edited(book, "xl/styles.xml", "</font>", f'<charset val="{charset}"/></font>')
    assert summary_of(book, "xlsx")["indexed"] == f"# Data\n{shown}"


def test_dates_may_count_from_1904(both):
    def write(book):
        book.add_worksheet().write_row(0, 0, [date(2025, 3, 9)] * 2)

    book = written(write, date_1904=True, default_date_format="d mmm yyyy")
    assert both.index(book, "a.xlsx").tables[0].rows == [["9 Mar 2025"] * 2]


def _drawn_case(draw):
    """Values are large enough to keep three digits, so that no stored value follows.

    LibreOffice garbles a percentage, fraction or exponent beside a currency's tag, and an exponent
    before padding, so none is drawn. Nor is a whole second, which it may show as the one before.
    """
    if draw.random() < 0.3:
        days = draw.choice(["", "yyyy-mm-dd", "d mmm yy", "mmmm yyyy", "ddd dd/mm", 'd"."m"."yyyy'])
        hours = draw.choice(["h:mm", "hh:mm:ss", "h:mm AM/PM", "mm:ss", *[""] * bool(days) * 4])
        moment = draw.randrange(100, 60_000) + (draw.randrange(86_400) + 0.25) / 86_400
        return draw.choice([(moment, f"{days} {hours}".strip())] * 9 + [(moment % 99, "[h]:mm:ss")])

    def section(sign=""):
        whole = draw.choice(["0", "#", "#,##0", "000000", "#,###", "??0", r"00\-000"])
        number = whole + draw.choice(["", ".0", ".00", ".0#", ".??", ".000"])
        others = ["0.00E+00", "##0.00E+0", "# ?/8", "General", f"{number}%", f"{number}%"]
        digits = draw.choice([number] * 6 + [f"{number},"] * 2 + others)
        before = ["", "$", '"CHF "', "[Red]", r"\+", "" if digits in others else "[$€-2] "]
        after = ["", '" kg"', r"\ \k", "" if "E" in digits else "_)"]
        return draw.choice(before) + sign + digits + draw.choice(after)

    sections = [section(), section("-"), '"nil"'][: draw.randint(1, 3)]
    size = draw.randrange(10**6, 10**8) / 8
    return draw.choice([size, size, -size, *[0] * (len(sections) > 2)]), ";".join(sections)


@pytest.mark.libreoffice
def test_generated_formats_read_as_in_libreoffice(tmp_path):
    draw = random.Random(0)
    cases = [_drawn_case(draw) for _ in range(3000)]
    Path(tmp_path, "a.xlsx").write_bytes(xlsx(Sheet([[C(*case)] for case in cases])))
    as_shown = "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,false,true,true"
    libreoffice.convert(tmp_path, ["a.xlsx"], as_shown)
    rows = csv.reader(Path(tmp_path, "a.csv").read_text(encoding="utf-8").splitlines())
    differences = [
        (value, code, ours, theirs)
        for (value, code), [theirs] in zip(cases, rows, strict=True)
        if (ours := NumberFormat(code).show(value)) != " ".join(theirs.split())
    ]
    assert differences == []
