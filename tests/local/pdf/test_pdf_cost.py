"""What keeps the time for a long PDF in step with its length. The benchmarks measure it."""

import io

import pikepdf
import pytest

from tests.local.pdf.canvases import drawn, of_many_pages, plain_picture, write
from tests.local.pdfs import with_shared_resources
from trio_adapter.causes import errors
from trio_adapter.local import limits


def catalogue(pages):
    """Each page has a picture of its own, and a form that draws in a font of the page's."""

    def page(canvas):
        number = canvas.getPageNumber()
        canvas.drawImage(plain_picture((number, 0, 0)), 72, 500, 50, 50)
        canvas.beginForm(f"caption{number}")
        canvas.setFont("Times-Roman", 11)
        write(canvas, 72, 400, f"Lot {number} is caf\u00e9 furniture.")
        canvas.endForm()
        canvas.doForm(f"caption{number}")

    return drawn(*[page] * pages)


@pytest.mark.parametrize("is_inherited", [False, True])
def test_pages_that_share_their_resources_each_get_only_their_own(local, is_inherited):
    from trio_adapter.local.pdf import own_pages

    apart = catalogue(20)
    shared = with_shared_resources(apart, is_inherited)
    assert own_pages.of(apart) is None
    with pikepdf.open(io.BytesIO(own_pages.of(shared))) as pdf:
        assert [len(page.Resources.XObject) for page in pdf.pages] == [2] * 20
    assert local.index(shared, "a.pdf") == local.index(apart, "a.pdf")


def test_a_pdf_of_too_many_pages_is_refused(local):
    assert f"{limits.MOST_PAGES:,} pages" in errors.TooManyPages.message
    content = of_many_pages(limits.MOST_PAGES + 1)
    assert local.failure(content, "a.pdf") == errors.TooManyPages.message
