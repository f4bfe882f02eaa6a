"""A PDF as a report generator makes it: with bookmarks, running lines and wrapped text."""

import io

from reportlab import platypus
from reportlab.lib.styles import getSampleStyleSheet

STYLES = getSampleStyleSheet()


class _Report(platypus.SimpleDocTemplate):
    def afterFlowable(self, flowable):
        if getattr(flowable, "style", None) is STYLES["Heading1"]:
            self.canv.bookmarkPage(flowable.text)
            self.canv.addOutlineEntry(flowable.text, flowable.text)


def heading(text):
    return platypus.Paragraph(text, STYLES["Heading1"])


def paragraph(text):
    return platypus.Paragraph(text, STYLES["BodyText"])


def pdf_of(story, header):
    def margins(canvas, _):
        canvas.drawString(72, 800, header)
        canvas.drawString(280, 40, f"Page {canvas.getPageNumber()}")

    _Report(file := io.BytesIO()).build(story, margins, margins)
    return file.getvalue()
