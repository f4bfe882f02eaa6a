"""Random DoclingDocuments, each with the words and headings that a reader sees in it."""

import json
from contextlib import contextmanager
from itertools import count

from docling_core.types import doc as docling
from docling_core.types.doc import ContentLayer, GroupLabel
from docling_core.types.doc import DocItemLabel as Label

from tests import documents
from tests.bundle.items import WORD
from tests.peers.docling import zip_of

PICTURE = documents.picture().read()


class Generated:
    """Every word is unique. `words` lists the visible ones in reading order."""

    def __init__(self, chance, with_notes):
        self.chance, self.with_notes = chance, with_notes
        self.words, self.outline = [], []
        self._numbers = count()
        self._layer, self._is_seen = ContentLayer.BODY, True
        self.document = docling.DoclingDocument(name="a")
        if chance.random() < 0.3:
            self._start_web_page()
        else:
            self._come_from(WORD, "a.docx")
        for _ in range(chance.randint(1, 8)):
            chance.choice([self._section, self._sheet, self._aside, self._block])(None)

    def bundle(self):
        """In any order of keys, with or without white space and grids."""
        chance, has_grids = self.chance, self.chance.random() < 0.6

        def reordered(members):
            kept = [each for each in members if has_grids or each[0] != "grid"]
            return dict(chance.sample(kept, len(kept)))

        content = json.loads(
            json.dumps(self.document.export_to_dict()), object_pairs_hook=reordered
        )
        style = chance.choice([{"indent": 2}, {"separators": (",", ":"), "ensure_ascii": False}])
        return zip_of({"a.json": json.dumps(content, **style), "assets/a.png": PICTURE})

    def _word(self):
        word = f"wé{next(self._numbers)}x"
        if self._is_seen:
            self.words.append(word)
        return word

    @contextmanager
    def _in(self, layer, is_seen):
        outer = self._layer, self._is_seen
        self._layer, self._is_seen = layer, is_seen and self._is_seen
        yield
        self._layer, self._is_seen = outer

    def _at(self, parent):
        return {"parent": parent, "content_layer": self._layer}

    def _text(self, parent, label=Label.TEXT, text=None):
        text = self._word() if text is None else text
        return self.document.add_text(label, text, **self._at(parent))

    def _some(self, makers, parent, depth, most=3):
        for _ in range(self.chance.randint(1, most)):
            (self.chance.choice(makers) if depth < 3 else self._paragraph)(parent, depth + 1)

    def _come_from(self, mimetype, name):
        origin = docling.DocumentOrigin(mimetype=mimetype, binary_hash=2**64 - 1, filename=name)
        self.document.origin = origin

    def _start_web_page(self):
        self._come_from("text/html", "a.html")
        with self._in(ContentLayer.FURNITURE, is_seen=False):
            self._text(None, Label.TITLE)
        with self._in(ContentLayer.FURNITURE, is_seen=True):
            self._block(None)
        self._section(None)

    def _section(self, parent):
        level = self.chance.randint(0, 3)
        first = len(self.words)
        text = self.chance.choice([self._word, str])()
        if level:
            heading = self.document.add_heading(text, level=level, **self._at(parent))
        else:
            heading = self.document.add_title(text, **self._at(parent))
        if not text:
            self._pieces(self.document.add_inline_group(**self._at(heading)))
        self.outline.append((level + 1, " ".join(self.words[first:])))
        self._block(self.chance.choice([heading, parent]))

    def _sheet(self, parent):
        is_seen = self.chance.random() < 0.7
        with self._in(ContentLayer.BODY if is_seen else ContentLayer.INVISIBLE, is_seen):
            sheet = self.document.add_group(GroupLabel.SHEET, self._word(), **self._at(parent))
            self._some([self._table, self._picture], sheet, 0)
        if is_seen:
            self.outline.append((1, sheet.name))

    def _aside(self, parent):
        layer, label, is_seen = self.chance.choice(
            [
                (ContentLayer.FURNITURE, Label.FOOTNOTE, True),
                (ContentLayer.FURNITURE, Label.PAGE_HEADER, False),
                (ContentLayer.BACKGROUND, Label.TEXT, False),
                (ContentLayer.NOTES, Label.TEXT, self.with_notes),
            ]
        )
        with self._in(layer, is_seen):
            if self.chance.random() < 0.5:
                parent = self.document.add_inline_group(**self._at(parent))
            self._text(parent, label)

    def _block(self, parent, depth=0):
        makers = [self._paragraph, self._line, self._list, self._table, self._picture]
        self._some([*makers, self._fields, self._form], parent, depth)

    def _paragraph(self, parent, depth):
        label = self.chance.choice([Label.TEXT, Label.PARAGRAPH, Label.CODE, Label.REFERENCE])
        return self._formatted_or_not(parent, label)

    def _formatted_or_not(self, parent, label):
        if self.chance.random() < 0.7:
            return self._text(parent, label)
        item = self._text(parent, label, "")
        self._pieces(self.document.add_inline_group(**self._at(item)))
        return item

    def _pieces(self, line):
        for _ in range(self.chance.randint(1, 3)):
            word = f" {self._word()} "
            cut = self.chance.choice([0, 0, 3]) if self.document.origin.mimetype == WORD else 0
            if cut:
                self._text(line, text=word[:cut]).formatting = docling.Formatting(bold=True)
            self._text(line, text=word[cut:])

    def _line(self, parent, depth):
        line = self.document.add_inline_group(**self._at(parent))
        self._pieces(line)
        if depth < 3 and self.chance.random() < 0.5:
            self.chance.choice([self._line, self._picture, self._list])(line, depth + 1)
            self._pieces(line)

    def _list(self, parent, depth):
        group = self.document.add_list_group(**self._at(parent))
        for _ in range(self.chance.randint(1, 2)):
            item = self.document.add_list_item(self._word(), **self._at(group))
            if self.chance.random() < 0.3:
                self._block(item, depth)

    def _table_data(self):
        data = docling.TableData(num_rows=self.chance.randint(1, 2), num_cols=2)
        for row in range(data.num_rows):
            for column in range(data.num_cols):
                place = {"start_row_offset_idx": row, "start_col_offset_idx": column}
                place |= {"end_row_offset_idx": row + 1, "end_col_offset_idx": column + 1}
                data.table_cells.append(docling.TableCell(text=self._word(), **place))
        return data

    def _table(self, parent, depth):
        table = self.document.add_table(docling.TableData(), **self._at(parent))
        if self.chance.random() < 0.4:
            table.captions.append(self._text(table, Label.CAPTION).get_ref())
        if self.chance.random() < 0.9:
            table.data = self._table_data()
        for index, cell in enumerate(table.data.table_cells):
            if depth < 3 and self.chance.random() < 0.25:
                table.data.table_cells[index] = self._rich_cell(table, cell, depth)
        if self.chance.random() < 0.2:
            table.footnotes.append(self._text(table, Label.FOOTNOTE).get_ref())

    def _rich_cell(self, table, cell, depth):
        """The cell's text is its paragraph, as from Word; all within, as from HTML; or nothing."""
        group = self.document.add_group(**self._at(table))
        self._text(group, text=cell.text)
        first, inner = len(self.words), self.chance.choice([self._table, self._picture, None])
        texts = [cell.text, ""]
        if inner:
            inner(group, depth + 1)
            made = group.children[-1].resolve(self.document)
            if made.label == Label.TABLE and not made.children and self._is_seen:
                texts.append(cell.text + " ".join(self.words[first:]))
        members = cell.model_dump() | {"text": self.chance.choice(texts), "ref": group.get_ref()}
        return docling.RichTableCell(**members)

    def _picture(self, parent, depth):
        picture = self.document.add_picture(**self._at(parent))
        uri = self.chance.choice([None, "assets/a.png", "/tmp/x/assets/a.png", "/tmp/x/gone.png"])
        if uri:
            size = docling.Size(width=1, height=1)
            picture.image = docling.ImageRef(mimetype="image/png", dpi=72, size=size, uri=uri)
        if self.chance.random() < 0.7:
            picture.captions.append(self._formatted_or_not(picture, Label.CAPTION).get_ref())
        for _ in range(self.chance.randint(0, 2)):
            self._text(picture)
        if self.chance.random() < 0.3:
            chart = docling.TabularChartMetaField(title=self._word(), chart_data=self._table_data())
            picture.meta = docling.PictureMeta(tabular_chart=chart)

    def _fields(self, parent, depth):
        region = self.document.add_field_region(parent=parent)
        region.content_layer = self._layer
        for _ in range(self.chance.randint(1, 2)):
            field = self.document.add_field_item(**self._at(region))
            self.document.add_field_key(self._word(), **self._at(field))
            self.document.add_field_value(self._word(), **self._at(field))

    def _form(self, parent, depth):
        cells = [
            docling.GraphCell(label=label, cell_id=number, text=self._word(), orig="")
            for number, label in enumerate(["key", "value", "unspecified"])
        ]
        links = [docling.GraphLink(label="to_value", source_cell_id=0, target_cell_id=1)]
        add = self.chance.choice([self.document.add_form, self.document.add_key_values])
        add(docling.GraphData(cells=cells, links=links), parent=parent).content_layer = self._layer
