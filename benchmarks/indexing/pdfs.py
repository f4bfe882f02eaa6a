"""A PDF of several pages, put together from the tests' one-page PDFs."""

import pypdfium2

from tests.documents import make_pdf, saved

LINES_ON_A_PAGE = 40
NEXT_LINE = ") Tj 0 -16 Td ("


def pdf_of(lines, jpeg=None):
    document = pypdfium2.PdfDocument.new()
    for first in range(0, len(lines), LINES_ON_A_PAGE):
        page = make_pdf(NEXT_LINE.join(lines[first : first + LINES_ON_A_PAGE]))
        document.import_pages(pypdfium2.PdfDocument(page))
    if jpeg:
        image, last = pypdfium2.PdfImage.new(document), document[len(document) - 1]
        image.load_jpeg(jpeg, inline=True)
        image.set_matrix(pypdfium2.PdfMatrix().scale(120, 80).translate(72, 72))
        last.insert_obj(image)
        last.gen_content()
    return saved(document)
