"""Writes the workbook that Docling gets: solid rectangles of text, a blank row apart."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator
from html import escape
from typing import NamedTuple

from trio_adapter.prepare.office.package import Package
from trio_adapter.prepare.sheets.model import Block, Comment, Picture

_SCHEMAS = "http://schemas.openxmlformats.org"
_PACKAGE = f"{_SCHEMAS}/package/2006"
_LINKS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_NAMESPACES = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{_LINKS}"'
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"

# Docling ends a table at a cell without a value, but not at one whose text is empty.
_BLANK = '<c t="inlineStr"><is/></c>'
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NOT_IN_A_NAME = re.compile(r"[\\*?:/\[\]]")


class Page(NamedTuple):
    name: str
    blocks: Iterable[Block]
    comments: list[Comment]


def workbook_of(pages: Iterable[Page], source: Package | None = None) -> bytes:
    """`source` holds the pictures."""
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=4) as archive:
        writer = _Writer(archive, source)
        for page in pages:
            writer.add(page)
        writer.finish()
    return output.getvalue()


class _Writer:
    def __init__(self, archive: zipfile.ZipFile, source: Package | None) -> None:
        self._archive, self._source = archive, source
        self._names: list[str] = []
        self._pictures: dict[str, str] = {}  # the new part for each old one
        # Docling knows a workbook by the first members of its zip.
        archive.writestr(
            "[Content_Types].xml",
            f'<Types xmlns="{_PACKAGE}/content-types">'
            f'<Default Extension="xml" ContentType="{_TYPE}.worksheet+xml"/>'
            f'<Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/></Types>',
        )

    def add(self, page: Page) -> None:
        self._names.append(_NOT_IN_A_NAME.sub(" ", page.name) or " ")
        number = len(self._names)
        part, pictures, row = f"xl/worksheets/sheet{number}.xml", {}, 1
        with io.TextIOWrapper(self._archive.open(part, "w"), "utf-8", newline="") as sheet:
            sheet.write(f"<worksheet {_NAMESPACES}><sheetData>")
            for block in page.blocks:
                if isinstance(block, Picture):
                    pictures[row] = block.part
                    row += 1
                else:
                    sheet.writelines(_rows(block, row))
                    row += len(block) + 1
            # Docling reads only those comments that lie among the cells, so they get blank ones.
            sheet.writelines(_rows([[""]] * len(page.comments), row))
            sheet.write("</sheetData></worksheet>")
        links = []
        if pictures:
            links.append(("drawing", self._add_drawing(number, pictures)))
        if page.comments:
            links.append(("comments", self._add_comments(number, page.comments, row)))
        self._link(part, links)

    def finish(self) -> None:
        numbered = list(enumerate(self._names, 1))
        sheets = "".join(
            f'<sheet name="{_escaped(name, quote=True)}" sheetId="{n}" r:id="rId{n}"/>'
            for n, name in numbered
        )
        part = "xl/workbook.xml"
        self._archive.writestr(
            part, f"<workbook {_NAMESPACES}><sheets>{sheets}</sheets></workbook>"
        )
        self._link(part, [("worksheet", f"xl/worksheets/sheet{n}.xml") for n, _ in numbered])
        self._link("", [("officeDocument", part)])

    def _add_drawing(self, number: int, pictures: dict[int, str]) -> str:
        anchors = "".join(
            f"<oneCellAnchor><from><col>0</col><colOff>0</colOff><row>{row - 1}</row>"
            '<rowOff>0</rowOff></from><ext cx="1" cy="1"/>'
            f'<pic><nvPicPr><cNvPr id="{n}" name="Picture"/><cNvPicPr/></nvPicPr>'
            f'<blipFill><a:blip r:embed="rId{n}"/></blipFill><spPr/></pic><clientData/>'
            "</oneCellAnchor>"
            for n, row in enumerate(pictures, 1)
        )
        part = f"xl/drawings/drawing{number}.xml"
        self._archive.writestr(
            part,
            f'<wsDr xmlns="{_SCHEMAS}/drawingml/2006/spreadsheetDrawing" xmlns:r="{_LINKS}"'
            f' xmlns:a="{_SCHEMAS}/drawingml/2006/main">{anchors}</wsDr>',
        )
        self._link(part, [("image", self._add_picture(old)) for old in pictures.values()])
        return part

    def _add_picture(self, old: str) -> str:
        if self._source and old not in self._pictures:
            self._pictures[old] = new = f"xl/media/image{len(self._pictures) + 1}"
            self._archive.writestr(new, self._source.read(old), compresslevel=1)
        return self._pictures[old]

    def _add_comments(self, number: int, comments: list[Comment], first_row: int) -> str:
        authors = "".join(f"<author>{_escaped(each.author)}</author>" for each in comments)
        texts = "".join(
            f'<comment ref="A{first_row + n}" authorId="{n}">'
            f"<text><t>{_escaped(each.text)}</t></text></comment>"
            for n, each in enumerate(comments)
        )
        part = f"xl/comments{number}.xml"
        content = f"<authors>{authors}</authors><commentList>{texts}</commentList>"
        self._archive.writestr(part, f"<comments {_NAMESPACES}>{content}</comments>")
        return part

    def _link(self, owner: str, links: list[tuple[str, str]]) -> None:
        listed = "".join(
            f'<Relationship Id="rId{n}" Type="{_LINKS}/{kind}" Target="/{part}"/>'
            for n, (kind, part) in enumerate(links, 1)
        )
        folder, name = posixpath.split(owner)
        self._archive.writestr(
            posixpath.join(folder, "_rels", f"{name}.rels"),
            f'<Relationships xmlns="{_PACKAGE}/relationships">{listed}</Relationships>',
        )


def _rows(table: list[list[str]], first: int) -> Iterator[str]:
    for number, texts in enumerate(table, first):
        cells = (f'<c t="str"><v>{_escaped(text)}</v></c>' if text else _BLANK for text in texts)
        yield f'<row r="{number}">{"".join(cells)}</row>'


def _escaped(text: str, *, quote: bool = False) -> str:
    return escape(text if text.isprintable() else _NOT_IN_XML.sub(" ", text), quote)
