"""Writes an outline as a Word, HTML or Markdown file, the way that each format has for it."""

import re

import docx
from docx.enum.text import WD_BREAK
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from tests import documents

TARGET = "https://ferries.invalid/timetable"
_HTML = {
    "bold": "<b>{}</b>",
    "italic": "<i>{}</i>",
    "link": f'<a href="{TARGET}">{{}}</a>',
    "code": "<code>{}</code>",
    "raised": "<sup>{}</sup>",
    "lowered": "<sub>{}</sub>",
    "struck": "<s>{}</s>",
}
_MARKDOWN = _HTML | {
    "bold": "**{}**",
    "italic": "*{}*",
    "link": f"[{{}}]({TARGET})",
    "code": "`{}`",
    "struck": "~~{}~~",
}
_FONT = {
    "bold": "bold",
    "italic": "italic",
    "code": "small_caps",
    "raised": "superscript",
    "lowered": "subscript",
    "struck": "strike",
}


def _marked_up(paragraph, marks):
    phrases = ("".join(marks.get(s, "{}").format(text) for text, s in p.runs) for p in paragraph)
    return re.sub("[\n\f]", "<br>", " ".join(phrases))


def as_html(outline):
    def within(tag, paragraphs):
        texts = [_marked_up(each, _HTML) for each in paragraphs]
        inside = "".join(f"<p>{text}</p>" for text in texts) if texts[1:] else texts[0]
        return f"<{tag}>{inside}</{tag.split()[0]}>"

    def written(kind, content, level):
        if kind == "list":
            return f"<ul>{''.join(within('li', item) for item in content)}</ul>"
        if kind == "table":
            rows = [[within("td" if n else "th", c) for c in row] for n, row in enumerate(content)]
            return f"<table>{''.join('<tr>' + ''.join(row) + '</tr>' for row in rows)}</table>"
        if kind == "comment":
            return f"<!-- {content[0].text} -->"
        tags = {"heading": f"h{level + 1}", "paragraph": "p", "hidden": "p hidden"}
        return within(tags[kind], [content])

    body = "".join(written(*block) for block in outline)
    return f"<!DOCTYPE html><html><body>{body}</body></html>".encode()


def as_markdown(outline):
    def joined(paragraphs, between):
        return between.join(_marked_up(each, _MARKDOWN) for each in paragraphs)

    def written(kind, content, level):
        if kind == "list":
            return "\n".join("- " + joined(item, "\n\n  ") for item in content)
        if kind == "table":
            head, *rows = (f"| {' | '.join(joined(c, '<br>') for c in row)} |" for row in content)
            return "\n".join([head, "|---|---|", *rows])
        text = _marked_up(content, _MARKDOWN)
        forms = {"heading": "#" * (level + 1) + " {}", "paragraph": "{}"}
        return forms.get(kind, "<!-- {} -->").format(text)

    return "\n\n".join(written(*block) for block in outline).encode() + b"\n"


def as_docx(outline):
    document = docx.Document()
    for kind, content, level in outline:
        if kind == "heading":
            _fill(document.add_heading(level=level), content)
        elif kind == "list":
            for first, *others in content:
                _fill(document.add_paragraph(style="List Bullet"), first)
                for paragraph in others:
                    _fill(document.add_paragraph(style="List Continue"), paragraph)
        elif kind == "table":
            _add_table(document, content)
        elif kind == "comment":
            document.add_comment(document.add_paragraph().add_run(), content[0].text)
        elif kind == "hidden":
            document.add_paragraph().add_run(content[0].text).font.hidden = True
        else:
            _fill(document.add_paragraph(), content)
    return documents.saved(document)


def _add_table(document, rows):
    table = document.add_table(len(rows), len(rows[0]))
    table.rows[0]._tr.get_or_add_trPr().append(parse_xml(f"<w:tblHeader {nsdecls('w')}/>"))
    for row, cells in zip(table.rows, rows, strict=True):
        for cell, (first, *others) in zip(row.cells, cells, strict=True):
            _fill(cell.paragraphs[0], first)
            for paragraph in others:
                _fill(cell.add_paragraph(), paragraph)


def _fill(paragraph, phrases):
    for number, phrase in enumerate(phrases):
        if number:
            paragraph.add_run(" ")
        for text, style in phrase.runs:
            run = paragraph.add_run(text.strip("\f"))
            if text == "\f":
                run.add_break(WD_BREAK.PAGE)
            elif style == "link":
                target = paragraph.part.relate_to(TARGET, RELATIONSHIP_TYPE.HYPERLINK, True)
                link = parse_xml(f'<w:hyperlink {nsdecls("w", "r")} r:id="{target}"/>')
                run.element.addprevious(link)
                link.append(run.element)
            elif style:
                setattr(run.font, _FONT[style], True)


WRITERS = {"docx": as_docx, "html": as_html, "md": as_markdown}
