"""What it costs to prepare a large sheet whose cells have formats."""

import multiprocessing
import random
import re
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from itertools import cycle
from pathlib import Path

from benchmarks.measurements import ceiling, ratio
from tests.prepare.packages import edited
from tests.prepare.sheets.books import C, Sheet, xlsx
from trio_adapter.causes.errors import TooManyCells
from trio_adapter.prepare.draft import Draft
from trio_adapter.prepare.preparer import EDITS
from trio_adapter.units import MIB

FORMATS = ["00000", '"CHF" #,##0.00', "+0.0%;-0.0%", "yyyy-mm-dd", '0.0 "kg"', "General"]
COLUMNS = "ABCDEFGHIJ"


def workbook_of(cells):
    """XlsxWriter would take longer to write the rows than the adapter takes to read them."""
    draw = random.Random(0)

    def row(number):
        values = (
            f'<c r="{letter}{number}" s="{1 + index % len(FORMATS)}">'
            f"<v>{draw.randrange(100, 5_000_000) / 100}</v></c>"
            for index, letter in enumerate(COLUMNS[1:])
        )
        label = f'<c r="A{number}" t="inlineStr"><is><t>Item {number}</t></is></c>'
        return f'<row r="{number}">{label}{"".join(values)}</row>'

    header = [C(f"Column {letter}", code) for letter, code in zip(COLUMNS, cycle(FORMATS))]
    rows = "".join(map(row, range(2, cells // len(COLUMNS) + 1)))
    return edited(xlsx(Sheet([header])), "xl/worksheets/sheet1.xml", "(?=</sheetData>)", rows)


def _kib_of(figure):
    return int(re.search(rf"{figure}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def _cost(content):
    draft = Draft("xlsx", content, is_for_local=True)
    before, began = _kib_of("VmRSS"), time.process_time()
    with suppress(TooManyCells):
        EDITS["xlsx"](draft)
    seconds = time.process_time() - began
    return seconds, (_kib_of("VmHWM") - before) / 1024, len(draft.content) / MIB


def _cost_in_a_new_process(content):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_cost, content).result()


def sheets(rig):
    tenth, _, _ = _cost_in_a_new_process(workbook_of(100_000))
    content = workbook_of(1_000_000)
    seconds, peak, size = _cost_in_a_new_process(content)
    what = "preparing a sheet of 1,000,000 cells"
    yield ratio(f"CPU, {what}", seconds, tenth, "one of 100,000", 12)
    yield ceiling(f"Memory, added at peak by {what}", peak, 256, "MiB")
    yield ceiling(f"Its prepared copy, from {len(content) / MIB:.1f} MiB", size, 16, "MiB")
    refusal, _, _ = _cost_in_a_new_process(workbook_of(1_100_000))
    yield ceiling("CPU, refusing a sheet of 1,100,000 cells for `local`", refusal, 5, "s")
