"""What a prepared workbook holds, read without Docling. This makes a case cost milliseconds."""

import io
from itertools import groupby

import openpyxl

from tests.prepare.sheets.books import prepared


def summary_of(content, suffix):
    """In the form of `tests.peers.lightrag.summary`."""
    lines, headers = [], []
    for sheet in openpyxl.load_workbook(io.BytesIO(prepared(content, suffix).content)):
        lines.append(f"# {sheet.title}")
        rows = [[str(v) for v in row if v is not None] for row in sheet.iter_rows(values_only=True)]
        for table in (list(rows) for is_filled, rows in groupby(rows, key=bool) if is_filled):
            if len(table) == len(table[0]) == 1:
                lines.append(table[0][0])
            else:
                lines.append(" ".join(f"[{'|'.join(row)}]" for row in table))
                headers.append(table[:1])
    return {"indexed": "\n".join(lines), "table_headers": headers}
