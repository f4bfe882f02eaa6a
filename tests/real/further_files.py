"""A file for each suffix that LightRAG is told to send besides its own, with one word to find."""

import io

import pypdfium2

from tests import documents
from tests.prepare.packages import edited, epub, open_document
from tests.real import pages_to_read

WORD = "Kittiwake"
WITHOUT_A_SAMPLE = {"msg"}  # no Python library writes Outlook's format


def _of_type(package, content_type):
    main_part = r'application/[^"]+\.main\+xml'
    return edited(package, r"\[Content_Types\]\.xml", main_part, f"application/{content_type}")


def _picture(kind, **options):
    file = io.BytesIO()
    page = pypdfium2.PdfDocument(pages_to_read.scan_of(f"The ferry {WORD} left at dawn."))[0]
    page.render(scale=3).to_pil().save(file, kind, **options)
    return file.getvalue()


def pictures():
    tiff = _picture("TIFF", compression="tiff_deflate", dpi=(216, 216))
    return {"tif": tiff, "gif": _picture("GIF")}


def with_text():
    word, deck = documents.make_docx(WORD), documents.make_pptx(WORD)
    book = documents.make_xlsx(WORD)
    open_xml = "vnd.openxmlformats-officedocument"
    page = f"<html><body><p>{WORD}</p></body></html>"
    saved_page = (
        "MIME-Version: 1.0\nContent-Type: multipart/related; boundary=cut\n\n"
        f"--cut\nContent-Type: text/html\n\n{page}\n--cut--\n"
    )
    calendar = (
        "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nBEGIN:VEVENT\r\nUID:1\r\nDTSTART:20260105T060000Z\r\n"
        f"SUMMARY:{WORD}\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"
    )
    paragraph = f"<text:p>{WORD}</text:p>"
    row = f"<table:table-row><table:table-cell>{paragraph}</table:table-cell></table:table-row>"
    box = f"<draw:frame><draw:text-box>{paragraph}</draw:text-box></draw:frame>"
    return {
        "eml": f"From: a@example.org\nSubject: Ferries\n\n{WORD}\n".encode(),
        "ics": calendar.encode(),
        "odt": open_document("text", paragraph),
        "ods": open_document("spreadsheet", f'<table:table table:name="A">{row}</table:table>'),
        "odp": open_document("presentation", f"<draw:page>{box}</draw:page>"),
        "docm": _of_type(word, "vnd.ms-word.document.macroEnabled.main+xml"),
        "dotx": _of_type(word, f"{open_xml}.wordprocessingml.template.main+xml"),
        "dotm": _of_type(word, "vnd.ms-word.template.macroEnabledTemplate.main+xml"),
        "pptm": _of_type(deck, "vnd.ms-powerpoint.presentation.macroEnabled.main+xml"),
        "ppsx": _of_type(deck, f"{open_xml}.presentationml.slideshow.main+xml"),
        "ppsm": _of_type(deck, "vnd.ms-powerpoint.slideshow.macroEnabled.main+xml"),
        "potx": _of_type(deck, f"{open_xml}.presentationml.template.main+xml"),
        "potm": _of_type(deck, "vnd.ms-powerpoint.template.macroEnabled.main+xml"),
        "xlsm": _of_type(book, "vnd.ms-excel.sheet.macroEnabled.main+xml"),
        "xltx": _of_type(book, f"{open_xml}.spreadsheetml.template.main+xml"),
        "xltm": _of_type(book, "vnd.ms-excel.template.macroEnabled.main+xml"),
        "htm": page.encode(),
        "mht": saved_page.encode(),
        "mhtml": saved_page.encode(),
        "epub": epub(f"<p>{WORD}</p>"),
        "csv": f"Ship,Berth\n{WORD},4\n".encode(),
        **dict.fromkeys(["markdown", "qmd", "rmd"], f"# Ships\n\n{WORD}\n".encode()),
        **dict.fromkeys(["adoc", "asciidoc"], f"= Ships\n\n{WORD}\n".encode()),
        "vtt": f"WEBVTT\n\n00:00.000 --> 00:02.000\n{WORD}\n".encode(),
    }
