"""Documents in which a fact stands only where LightRAG's IR builder does not look."""

import docx
import openpyxl
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from tests import documents


def in_formatted_heading(fact):
    first, rest = fact.split(" ", 1)
    return f"# Log\n\n## **{first}** {rest}\n\nAll is well.\n".encode()


def in_sheet_name(fact):
    book = openpyxl.Workbook()
    book.active.title = fact
    for row in documents.TABLE:
        book.active.append(row)
    return documents.saved(book)


def in_footnote(fact):
    document = docx.Document()
    mark = parse_xml(f'<w:footnoteReference {nsdecls("w")} w:id="2"/>')
    document.add_paragraph("All is well.").add_run().element.append(mark)
    note = f'<w:footnote w:id="2"><w:p><w:r><w:t>{fact}</w:t></w:r></w:p></w:footnote>'
    content = f"<w:footnotes {nsdecls('w')}>{note}</w:footnotes>".encode()
    name, package = PackURI("/word/footnotes.xml"), document.part.package
    part = Part(name, CONTENT_TYPE.WML_FOOTNOTES, content, package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    return documents.saved(document)


def in_nested_table(fact):
    document = docx.Document()
    outer = document.add_table(rows=1, cols=2)
    outer.cell(0, 0).text = "Outer"
    inner = outer.cell(0, 1).add_table(rows=1, cols=2)
    inner.cell(0, 0).text, inner.cell(0, 1).text = "Inner", fact
    return documents.saved(document)


def in_figure_caption(fact):
    figure = f'<figure><img src="absent.png"><figcaption>{fact}</figcaption></figure>'
    return f"<!DOCTYPE html><html><body><h1>Log</h1>{figure}<p>End.</p></body></html>".encode()


MAKERS = {
    "heading.md": in_formatted_heading,
    "sheet.xlsx": in_sheet_name,
    "footnote.docx": in_footnote,
    "nested.docx": in_nested_table,
    "figure.html": in_figure_caption,
}
