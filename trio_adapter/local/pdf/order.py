"""The three cases in which text is not read in the order in which it is drawn."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby, pairwise

from trio_adapter.local.pdf import scripts, wraps
from trio_adapter.local.pdf.model import Line, Piece
from trio_adapter.local.pdf.wraps import Sign

FEWEST_ROWS = 3  # by which a table or a column is known


def untangled(lines: list[Line]) -> list[Line]:
    return list(_prose_by_columns(_tables_by_rows(_fields_by_labels(lines))))


class _Levels:
    """Finds a line by its height."""

    def __init__(self, lines: list[Line]) -> None:
        self._lines = sorted(lines, key=lambda line: line[0].box.middle)

    def line_of(self, piece: Piece) -> Line | None:
        """The nearest that is level with the piece and begins to its left."""
        box = piece.box
        at = bisect_left(self._lines, box.middle, key=lambda line: line[0].box.middle)
        near = self._lines[max(at - 4, 0) : at + 4]
        level = (n for n in near if n[0].box.is_level_with(box) and n[0].box.right <= box.left)
        return max(level, key=lambda line: line[0].box.left, default=None)


def _fields_by_labels(lines: list[Line]) -> list[Line]:
    """The values in a form's fields come after all else on the page."""
    printed = [line for line in lines if not line[0].is_a_field]
    if len(printed) == len(lines):
        return lines
    labels, unlabelled = _Levels(printed), []
    for field in (piece for line in lines if line[0].is_a_field for piece in line):
        if label := labels.line_of(field):
            label.insert(sum(each.box.left < field.box.left for each in label), field)
        else:
            unlabelled.append([field])
    return printed + unlabelled


def _tables_by_rows(lines: list[Line]) -> list[Line]:
    """A table may be drawn column by column, and a form's labels before its values.

    So are two lists side by side. A column of figures or of labels tells a table from them.
    """
    result: list[Line] = []
    for first, *others in _level_columns(lines):
        result += first
        rows = _Levels(first if others and _is_a_table(first, others) else [])
        for line in (line for column in others for line in column):
            if row := rows.line_of(line[0]):
                row += line
            else:
                result.append(line)
    return result


def _is_a_table(first: list[Line], others: list[list[Line]]) -> bool:
    if any(len(line) > 1 for column in others for line in column):  # a second table beside it
        return False
    columns = [[line[-1] for line in column] for column in [first, *others]]
    has_labels = _mostly([piece.text.endswith(":") for piece in columns[0]])
    has_figures = any(_mostly([scripts.is_a_figure(p.text) for p in c]) for c in columns[1:])
    return (has_labels or has_figures) and not any(map(_is_prose, columns))


def _level_columns(lines: list[Line]) -> Iterator[list[list[Line]]]:
    """Groups of columns, in which each line is level with one of the first column's."""
    group: list[list[Line]] = []
    rows = _Levels([])
    for column in _columns(lines):
        level = next((at for at, n in enumerate(column) if not rows.line_of(n[0])), len(column))
        if level >= FEWEST_ROWS - 1:
            group.append(column[:level])
            column = column[level:]
        if column:
            if group:
                yield group
            group, rows = [column], _Levels(column)
    if group:
        yield group


def _columns(lines: list[Line]) -> Iterator[list[Line]]:
    """A column ends where the drawing goes back up the page."""
    start = 0
    for at, (line, following) in enumerate(pairwise(lines), 1):
        if following[0].box.middle >= line[0].box.middle:
            yield lines[start:at]
            start = at
    if lines:
        yield lines[start:]


def _prose_by_columns(lines: list[Line]) -> Iterator[Line]:
    """Columns of prose may be drawn line by line, across the gutter."""
    for width, group in groupby(lines, len):
        run = list(group)
        columns = list(zip(*run, strict=True)) if width > 1 and len(run) >= FEWEST_ROWS else []
        if columns and all(_is_prose(list(column)) for column in columns):
            yield from ([piece] for column in columns for piece in column)
        else:
            yield from run


def _is_prose(column: list[Piece]) -> bool:
    """Its lines are full, and its sentences take no notice of them."""
    if not scripts.has_a_full_stop(" ".join(piece.text for piece in column)):
        return False
    width = max(piece.box.width for piece in column)
    signs = [
        wraps.sign_between(line.text, following.text)
        if wraps.stands_under(following, line) and wraps.needs(line, following) > 0.85 * width
        else Sign.ENDS
        for line, following in pairwise(column)
    ]
    running_on = signs.count(Sign.RUNS_ON) + signs.count(Sign.SPLITS_A_WORD)
    return 3 * running_on > len(signs) and _mostly([sign is not Sign.ENDS for sign in signs])


def _mostly(facts: list[bool]) -> bool:
    return 2 * sum(facts) > len(facts)
