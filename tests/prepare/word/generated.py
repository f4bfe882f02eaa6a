"""Word files with deleted and hidden parts, lists, checkboxes, footnotes and a footer."""

from tests.prepare import office_files as files
from tests.prepare.office_files import DELETED, HIDDEN, deleted, line, paragraph, run
from tests.prepare.phrases import Author, faults_in

__all__ = ["faults_in", "source_of"]

_LOOKS = {
    "plain": ["", '<w:vertAlign w:val="baseline"/>', '<w:strike w:val="0"/>'],
    "bold": ["<w:b/>", "<w:i/>"],
    "raised": [files.RAISED, '<w:position w:val="6"/>'],
    "lowered": ['<w:vertAlign w:val="subscript"/>', '<w:position w:val="-6"/>'],
    "struck": ["<w:strike/>", "<w:dstrike/>"],
}
_NUMBERED, _BULLETED = 1, 2
_LISTS = files.numbering(files.level("(%1)")) + files.numbering(
    *[files.level("-", "bullet")] * 3, list_id=_BULLETED
)


def source_of(seed):
    writer = Writer(seed)
    body = "".join(writer.block() for _ in range(12)) + files.section(default="footer1")
    package = files.with_notes(files.word(body, _LISTS), writer.notes)
    footer = writer.word() + " Ltd"
    page = line(run(f"{footer} - Page "), files.field("PAGE", "7"))
    truth = [*writer.seen, footer, *writer.seen_notes]
    return "a.docx", files.with_margins(package, footer1=page), truth


class Writer(Author):
    def __init__(self, seed):
        super().__init__(seed)
        self.seen, self.notes, self.seen_notes = [], [], []
        self._items = 0

    def block(self):
        if self.random() < 0.75:
            return self._paragraph(is_seen=True, may_be_a_heading=True)
        return files.table(*(self._row(is_seen=self.random() < 0.7) for _ in range(3)))

    def _row(self, is_seen):
        cells = ("".join(self._paragraph(is_seen) for _ in range(self.randint(1, 2))) for _ in "ab")
        return files.row(*cells, properties="" if is_seen else DELETED)

    def _paragraph(self, is_seen, may_be_a_heading=False):
        runs, seen = self.sentence(self._run)
        runs += self.choice(["", run(self.word(), HIDDEN), deleted(run(self.word()))])
        if self.random() < 0.3:
            runs += self._note(is_seen)
        if self.random() < 0.2:
            is_ticked = self.random() < 0.5
            runs, seen = files.checkbox(is_ticked) + runs, f"{'☒' if is_ticked else '☐'} {seen}"
        list_id = self.choice([None, _NUMBERED, _BULLETED])
        if is_seen:
            self._items += list_id == _NUMBERED
            self.seen.append(f"({self._items}) {seen}" if list_id == _NUMBERED else seen)
        style = "Heading1" if may_be_a_heading and self.random() < 0.2 else "Normal"
        return paragraph(runs, list_id, self.randrange(3) if list_id == _BULLETED else 0, style)

    def _note(self, is_seen):
        runs, seen = self.sentence(self._run)
        self.notes.append(line(runs))
        mark = files.note_mark(len(self.notes))
        written = self.choice([mark, deleted(mark), files.note_mark(len(self.notes), look=HIDDEN)])
        if is_seen and written == mark:
            self.seen_notes.append(seen)
        return written

    def _run(self, text, look):
        return run(text, self.choice(_LOOKS[look]))
