"""What it costs to prepare a large sheet whose cells have formats."""

import io
import multiprocessing
import random
import re
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path

import xlsxwriter

from benchmarks.measurements import ceiling, ratio
from trio_adapter.causes.errors import TooManyCells
from trio_adapter.prepare.draft import Draft
from trio_adapter.prepare.preparer import EDITS
from trio_adapter.units import MIB

FORMATS = ["00000", '"CHF" #,##0.00', "+0.0%;-0.0%", "yyyy-mm-dd", '0.0 "kg"', "General"]
COLUMNS = 10


def workbook_of(cells):
    file, draw = io.BytesIO(), random.Random(0)
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        sheet, looks = book.add_worksheet(), [book.add_format({"num_format": f}) for f in FORMATS]
        sheet.write_row(0, 0, [f"Column {number}" for number in range(COLUMNS)])
        for row in range(1, cells // COLUMNS):
            sheet.write_string(row, 0, f"Item {row}")
            for column in range(1, COLUMNS):
                value = draw.randrange(100, 5_000_000) / 100
                sheet.write_number(row, column, value, looks[column % len(looks)])
    return file.getvalue()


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
