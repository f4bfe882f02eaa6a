"""Documents that Docling alone reads wrongly, and what a reader sees in them."""

import docx
import openpyxl
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from tests import documents

SEEN = ["Article III Harbour dues", "01067"]


def contract():
    """Word numbers its heading, from three and in Roman numerals."""
    document = docx.Document()
    numbering = document.part.numbering_part.element
    level = '<w:start w:val="3"/><w:numFmt w:val="upperRoman"/><w:lvlText w:val="Article %1"/>'
    definition = (
        f'<w:abstractNum {nsdecls("w")} w:abstractNumId="90">'
        f'<w:lvl w:ilvl="0">{level}</w:lvl></w:abstractNum>'
    )
    numbering.insert(0, parse_xml(definition))
    heading = document.add_heading("Harbour dues", 1)
    number = heading._p.get_or_add_pPr().get_or_add_numPr()
    number.get_or_add_ilvl().val = 0
    number.get_or_add_numId().val = numbering.add_num(90).numId
    document.add_paragraph("Dues are paid on arrival.")
    return documents.saved(document)


def addresses():
    """The postcode is a number, whose format gives it the zero."""
    book = openpyxl.Workbook()
    book.active.append(["Town", "Postcode"])
    book.active.append(["Dresden", 1067])
    book.active["B2"].number_format = "00000"
    return documents.saved(book)


def files():
    return {"contract.docx": contract(), "addresses.xlsx": addresses()}
