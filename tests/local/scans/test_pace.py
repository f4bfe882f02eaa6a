"""OCR and the deadline, on a clock that moves only as pages are read."""

import threading
import time

import pytest

from tests.local.pdfs import Page, pdf_of, scan
from trio_adapter.causes import errors
from trio_adapter.causes.notices import Lack, Notice
from trio_adapter.child.frames import Request
from trio_adapter.local import pdf
from trio_adapter.local.pdf.source import Source
from trio_adapter.local.scans import engine, pace, reading
from trio_adapter.local.scans.phrases import Phrase

TEXT = Page("The ferry left at dawn.")


class Clock:
    """It stands for `time`, and for OCR that takes ten seconds a page."""

    now = 0

    def monotonic(self):
        return self.now

    def read(self, sheet, deadline):
        self.now = min(self.now + 10, deadline)
        if self.now == deadline:
            raise TimeoutError
        return reading.Reading([Phrase(f"Read at {self.now}", -100, 100, 0, 40, 0)])


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(pace, "time", clock := Clock())
    monkeypatch.setattr(reading, "read", clock.read)
    return clock


def notices_of(pages, seconds):
    return pdf.read(Request("a.pdf", 0, seconds=seconds), pdf_of(*pages))[1]


def test_a_pdf_that_succeeds_without_ocr_stops_in_time_and_names_the_pages_left(clock):
    assert notices_of([scan()] * 8 + [TEXT] * 8, 50) == [
        Notice(Lack.PAGES_LEFT, (5, 6, 7, 8)),
        Notice(Lack.READ_BY_OCR, (1, 2, 3, 4)),
    ]
    assert clock.now <= 45


@pytest.mark.parametrize("text_pages", [8, 7], ids=["without OCR", "after one page"])
def test_the_pictures_of_the_pages_left_fit_in_the_deadline_too(clock, monkeypatch, text_pages):
    decode = Source.bitmaps

    def slowly(source, number):
        clock.now += 3
        return decode(source, number)

    monkeypatch.setattr(Source, "bitmaps", slowly)
    left, read = notices_of([scan()] * 8 + [TEXT] * text_pages, 50)
    assert read.pages + left.pages == tuple(range(1, 9))
    assert clock.now <= 45


def test_a_scan_that_is_too_long_fails_after_its_first_pages(clock):
    with pytest.raises(errors.ScanTooLong):
        notices_of([scan()] * 100, 900)
    assert clock.now == 30


def test_a_scan_that_just_fits_is_read(clock):
    assert notices_of([scan()] * 8, 95) == [Notice(Lack.READ_BY_OCR, tuple(range(1, 9)))]


def test_a_deadline_shorter_than_a_page_names_the_variable(clock):
    with pytest.raises(errors.ScanTooLong):
        notices_of([scan()], 8)
    assert "DOCLING_INFERENCE_TIMEOUT_SECONDS" in errors.ScanTooLong.message


def test_the_engine_is_not_waited_for_past_the_deadline_and_starts_no_more():
    started, release = [], threading.Event()

    def work(task):
        started.append(task)
        release.wait(60)

    with pytest.raises(TimeoutError):
        engine.in_parallel(work, range(100), time.monotonic() + 0.05)
    release.set()
    engine.in_parallel(str, [0], time.monotonic() + 60)
    assert len(started) < 100
