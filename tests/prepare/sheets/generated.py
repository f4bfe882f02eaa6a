"""Random workbooks, each with what its reader sees. That is known from the plan alone."""

import random
from dataclasses import dataclass, field
from itertools import count, pairwise

from tests.prepare.sheets.books import C, Sheet, ods, xlsx

# A format, how its value is drawn, and how it then looks.
FORMATS = [
    ("00000", lambda r: r.randrange(3000, 9000), lambda v: f"0{v}"),
    ("", lambda r: r.randrange(3000, 9000), str),
    ('"CHF" #,##0.00', lambda r: r.randrange(4000, 900_000) / 4, lambda v: f"CHF {v:,.2f}"),
    ('0.0 "kg"', lambda r: r.randrange(2, 900) / 2, lambda v: f"{v:.1f} kg"),
    ("+0.0%;-0.0%", lambda r: r.randrange(-901, 900, 2) / 1000, lambda v: f"{100 * v:+.1f}%"),
    ('#,##0,"k"', lambda r: 1000 * r.randrange(1, 900), lambda v: f"{v // 1000}k"),
    ("#,##0;(#,##0)", lambda r: -r.randrange(1, 90_000), lambda v: f"({-v:,})"),
    ("[h]:mm", lambda r: r.randrange(1, 90) / 8, lambda v: f"{int(24 * v)}:00"),
]


@dataclass
class Truth:
    lines: list = field(default_factory=list)  # a table as "[a|b] [c|d]"
    headers: list = field(default_factory=list)
    unseen: list = field(default_factory=list)


class _Author:
    def __init__(self, seed):
        self.random, self.truth, self._numbers = random.Random(seed), Truth(), count(100)

    def word(self):
        return f"{self.random.choice(['Tern', 'Öl', '港', 'R&D', 'Quay'])}{next(self._numbers)}x"

    def secret(self):
        self.truth.unseen.append(word := self.word())
        return word

    def chance(self, share=0.3):
        return self.random.random() < share

    def sheet(self):
        name = f"Sheet{next(self._numbers)}"
        self.truth.lines.append(f"# {name}")
        sheet = Sheet([[]] * self.random.randrange(3), name)
        # Columns are hidden, or left blank, all the way down. The first two hold labels.
        columns = [self.random.randrange(2)]
        for _ in range(6):
            columns.append(columns[-1] + 1)
            if self.chance(0.2):
                sheet.hidden_columns.add(columns[-1])
                columns[-1] += 1
            elif len(columns) > 2 and self.chance():
                columns[-1] += 1
        for _ in range(self.random.randint(1, 3)):
            self._section(sheet, columns)
            sheet.rows += [[]] * self.random.randint(1, 4)
        return sheet

    def _section(self, sheet, columns):
        columns = columns[: 2 + self.random.choice([2, 4])]
        for _ in range(self.random.randrange(3)):
            self._note(sheet, columns, is_merged=self.chance(0.5))
        if self.chance():
            sheet.rows.append([])
        header = self._header(sheet, columns)
        # Codes after a blank column could as well be the labels of another table.
        follows_a_gap = [after - before > 1 for before, after in pairwise(columns[1:])]
        formats = [self.random.choice(FORMATS[is_after:]) for is_after in follows_a_gap]
        rows = [header]
        for _ in range(self.random.randint(1, 3)):
            if self.chance():
                sheet.rows.append([])
            rows += self._group(sheet, columns, formats)
        self.truth.headers.append(header)
        self.truth.lines.append(" ".join(f"[{'|'.join(row)}]" for row in rows))
        if self.chance():
            sheet.rows += [[]] * self.random.randrange(2)
            self._note(sheet, columns, is_merged=True)

    def _note(self, sheet, columns, is_merged):
        self.truth.lines.append(text := f"{self.word()} {self.word()}")
        across = columns[-1] - columns[0] + 1 if is_merged else 1
        _add(sheet, {columns[0]: C(text, across=across)})

    def _header(self, sheet, columns):
        names, is_bold = [self.word() for _ in columns], self.chance(0.6)
        cells = {at: C(name, bold=is_bold) for at, name in zip(columns, names, strict=True)}
        if self.chance(0.4):
            upper = {at: cells.pop(at) for at in columns[:2]}
            for cell in upper.values():
                cell.down = 2
            for index in range(2, len(columns), 2):
                first, last = columns[index : index + 2]
                upper[first] = C(label := self.word(), bold=is_bold, across=last - first + 1)
                names[index : index + 2] = [f"{label} {name}" for name in names[index : index + 2]]
            _add(sheet, upper)
        _add(sheet, cells)
        return names

    def _group(self, sheet, columns, formats):
        rows = []
        if self.chance():
            rows.append([label := self.word()] + [""] * (len(columns) - 1))
            across = self.random.choice([1, columns[-1] - columns[0] + 1])
            _add(sheet, {columns[0]: C(label, across=across)})
        size, shared = self.random.randint(2, 4), self.word() if self.chance() else None
        for index in range(size):
            labels = [shared or self.word(), self.word()]
            figures = [C(v := draw(self.random), code, show(v)) for code, draw, show in formats]
            cells = dict(zip(columns, [*map(C, labels), *figures], strict=True))
            if shared and index:
                del cells[columns[0]]
            elif shared:
                cells[columns[0]].down = size
            _add(sheet, cells | {at: C(self.secret()) for at in sheet.hidden_columns})
            rows.append(labels + [cell.shown for cell in figures])
        if self.chance():
            sheet.hidden_rows.add(len(sheet.rows))
            _add(sheet, {at: C(self.secret()) for at in columns})
        return rows


def _add(sheet, cells):
    sheet.rows.append([cells.get(column) for column in range(max(cells) + 1)])


def source_of(seed):
    author = _Author(seed)
    sheets = [author.sheet() for _ in range(author.random.randint(1, 2))]
    if author.chance():
        sheets.append(Sheet([[author.secret(), 1]], author.secret().replace("&", ""), hidden=True))
    make = author.random.choice([xlsx, xlsx, ods])
    return f"{seed}.{make.__name__}", make(*sheets), author.truth


def faults_in(result, truth):
    indexed = result["indexed"]
    # Lines under each other may be read as a list, with the same words.
    words, wanted = (_words(text) for text in (indexed, "\n".join(truth.lines)))
    headers = [header[0] for header in result["table_headers"] if header and len(header[0]) > 1]
    return [
        *(f"hidden, and indexed: {word}" for word in truth.unseen if word in indexed),
        *(f"not whole: {line}" for line in truth.lines if line not in indexed),
        *(["other words, or in another order"] if words != wanted else []),
        *([f"the headers are {headers}"] if headers != truth.headers else []),
    ]


def _words(text):
    return text.translate(dict.fromkeys(b"[|]", " ")).split()
