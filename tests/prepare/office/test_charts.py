"""A chart on a slide or in a Word file is indexed with its data as it is shown."""

from datetime import date

import pytest

from tests.prepare.office_files import charted, in_word, scattered
from trio_adapter.prepare.slides.tables import MOST_ROWS

PERCENT = {"label_number_format": "0.0%", "show_value": True}
CHARTS = {
    "[Oban|12.5%] [Mull|50.0%]": PERCENT,
    "[Oban|0.125 kg] [Mull|0.500 kg]": {"number_format": '0.000 "kg"'},
    # The format of a label that shows each one's share of the whole is not that of the values.
    "[Oban|0.125] [Mull|0.5]": PERCENT | {"show_percentage": True},
    "[2024 Q1|0.125] [2024 Q2|0.5]": {"categories": {"2024": ["Q1", "Q2"]}},
    "[2024-03-01|0.125] [2024-04-01|0.5]": {"categories": [date(2024, 3, 1), date(2024, 4, 1)]},
}


def assert_shown(both, deck, table):
    for indexed in (both.index(deck, "a.pptx"), both.index(in_word(deck), "a.docx")):
        assert (indexed.lines, indexed.warnings) == (["Landings", table], [])


@pytest.mark.parametrize("rows", CHARTS)
def test_its_data_is_as_shown(both, rows):
    assert_shown(both, charted(**CHARTS[rows]), f"[|Share] {rows}")


def test_each_scattered_point_keeps_its_own_x(both):
    cod = [(1, 10), (2, 20)]
    assert_shown(both, scattered(Cod=cod, Ling=[(1, 5), (2, 6)]), "[|Cod|Ling] [1|10|5] [2|20|6]")
    assert_shown(both, scattered(Cod=cod, Ling=[(7, 5)]), "[|Cod|Ling] [1|10|] [2|20|] [7||5]")


def test_a_long_chart_on_a_slide_comes_whole_in_several_tables(local):
    points = [(x, 2 * x) for x in range(MOST_ROWS + 1)]
    tables = [table.rows for table in local.index(scattered(Cod=points), "a.pptx").tables]
    assert [rows[0] for rows in tables] == [["", "Cod"]] * 2
    assert [tuple(map(int, row)) for rows in tables for row in rows[1:]] == points
