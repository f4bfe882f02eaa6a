"""Takes out of a sheet what is hidden, and closes the gaps as its program does on the screen."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import groupby

from trio_adapter.prepare.sheets.model import Area, Cell, MergedCell, Sheet


class _Axis:
    def __init__(self, hidden: set[int]) -> None:
        self._hidden = sorted(hidden)

    def place(self, index: int) -> int:
        """Of that row or column, or of the next one if it is hidden."""
        return index - bisect_left(self._hidden, index)

    def extent(self, first: int, last: int) -> int:
        return self.place(last + 1) - self.place(first)


def drop_hidden(sheet: Sheet) -> bool:
    """Returns whether a cell was lost. A merged cell is seen if any part of it is."""
    if not (sheet.merges or sheet.hidden_rows or sheet.hidden_columns):
        return False
    rows, columns = _Axis(sheet.hidden_rows), _Axis(sheet.hidden_columns)
    merges = {(area.top, area.left): area for area in sheet.merges}
    kept, is_lost = [], False
    for cell in _uncovered((cell for row in sheet.rows for cell in row), sheet.merges):
        if area := merges.get((cell.row, cell.column)):
            height, width = (
                rows.extent(area.top, area.bottom),
                columns.extent(area.left, area.right),
            )
            cell = MergedCell(
                area.top, area.left, cell.text, cell.kind, cell.is_bold, height, width
            )
            is_seen = height > 0 and width > 0
        else:
            is_seen = cell.row not in sheet.hidden_rows and cell.column not in sheet.hidden_columns
        if is_seen:
            place = rows.place(cell.row), columns.place(cell.column)
            sheet.is_misread |= place != (cell.row, cell.column)
            cell.row, cell.column = place
            kept.append(cell)
        is_lost |= not is_seen

    sheet.rows.clear()
    kept.sort(key=lambda cell: cell.row)  # A merged cell may have moved down beside others.
    in_rows = groupby(kept, key=lambda cell: cell.row)
    sheet.rows = [sorted(cells, key=lambda cell: cell.column) for _, cells in in_rows]
    sheet.drawn = [each._replace(row=rows.place(each.row)) for each in sheet.drawn]
    comments = [
        comment
        for comment in sheet.comments
        if comment.row not in sheet.hidden_rows and comment.column not in sheet.hidden_columns
    ]
    sheet.is_misread |= is_lost or bool(merges) or comments != sheet.comments
    sheet.comments = comments
    return is_lost


def _uncovered(cells: Iterable[Cell], merges: list[Area]) -> Iterator[Cell]:
    """A value that was in a cell before it was merged can stay in the file, unseen."""
    waiting = sorted(merges, reverse=True)
    by_column: dict[int, Area] = {}  # the last merge that has begun in each
    for cell in cells:
        while waiting and waiting[-1].top <= cell.row:
            begun = waiting.pop()
            by_column.update(dict.fromkeys(range(begun.left, begun.right + 1), begun))
        area = by_column.get(cell.column)
        if not area or area.bottom < cell.row or (area.top, area.left) == (cell.row, cell.column):
            yield cell
