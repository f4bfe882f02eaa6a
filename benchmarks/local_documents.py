"""Large documents through the `local` upstream, each beside Docling's bare conversion of it.

`python -m benchmarks.local_documents FILE` is that bare conversion, and prints what it cost. For a
PDF it is only what the worker must ask of the parser: the lines of each page.
"""

import json
import random
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.measurements import ratio
from benchmarks.rig import cpu_seconds
from tests import ROOT, documents
from tests.local.pdf.canvases import drawn, of_many_pages, plain_picture
from tests.local.pdfs import Page, pdf_of, with_shared_resources
from tests.peers.adapter import MIB, Adapter
from tests.peers.docling import converter
from trio_adapter.causes import errors
from trio_adapter.local.limits import MOST_PAGES

WORDS = ["harbour", "ferry", "tide", "of", "the", "cargo", "and", "pilot", "a", "manifest", "berth"]


class Cost(NamedTuple):
    mib: float
    seconds: float
    result_size: int = 0


def workbook(cells):
    draw = random.Random(0)
    rows = (
        [draw.randrange(10**6) if column % 2 else draw.choice(WORDS) for column in range(12)]
        for _ in range(cells // 12)
    )
    return documents.workbook_of(rows), "workbook.xlsx"


def text_pdf(pages):
    draw = random.Random(0)
    texts = (
        "\n".join(" ".join(draw.choices(WORDS, k=14)) for _ in range(45)) for _ in range(pages)
    )
    return pdf_of(*map(Page, texts)), "text.pdf"


def catalogue_pdf(pages):
    """Each page has a picture of its own, and all share their resources, as from LibreOffice."""

    def page(canvas):
        number = canvas.getPageNumber()
        canvas.drawImage(plain_picture((number % 256, number // 256, 0)), 72, 500, 50, 50)
        canvas.drawString(72, 700, f"Lot {number}: {' '.join(WORDS)}.")

    return with_shared_resources(drawn(*[page] * pages)), "catalogue.pdf"


def photo_deck(photos):
    return documents.deck_of(documents.photo(n, (1200, 900)) for n in range(photos)), "deck.pptx"


def peak_mib(pid):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def through_a_worker(rig, content, name, cause=None, **settings):
    with Adapter(rig.folder, **settings) as adapter:
        adapter.convert(documents.make_md(), "warm.md")
        worker = max(adapter.workers, key=lambda child: child.memory_info().rss)  # not a preparer
        idle = cpu_seconds(worker)
        task, status = adapter.submit(content, name), "pending"
        # A worker that has stayed large is replaced at once, so its figures are read as it works.
        while status in {"pending", "started"}:
            try:
                mib, seconds = peak_mib(worker.pid), cpu_seconds(worker) - idle
            except (OSError, TypeError):
                time.sleep(0.05)
            status = (answer := adapter.status(task, wait=0.05))["task_status"]
        if cause:
            assert answer["error_message"] == cause.message
            return Cost(peak_mib(worker.pid), seconds)
        result = adapter.http.get(f"/v1/result/{task}").raise_for_status().content
    return Cost(mib, seconds, len(result))


def bare(rig, content, name):
    (rig.folder / name).write_bytes(content)
    command = [sys.executable, "-m", __name__, rig.folder / name]
    return Cost(*json.loads(subprocess.check_output(command, cwd=ROOT)))


def memory_row(what, ours, docling, target=None, baseline="bare Docling"):
    beside = f"{docling.mib:.0f} MiB {baseline}" if docling else ""
    met = target and ours.mib <= target
    return f"{what}, memory", f"{ours.mib:.0f} MiB", beside, target and f"{target} MiB", met


def local_pdfs(rig):
    document = text_pdf(500)
    ours, parser = through_a_worker(rig, *document), bare(rig, *document)
    yield memory_row("A text PDF of 500 pages", ours, parser, 300, "the parser alone")
    yield ratio("The same, CPU", ours.seconds, parser.seconds, "the parser alone", 1.4)
    yield memory_row("A text PDF of 1,000 pages", through_a_worker(rig, *text_pdf(1000)), None, 350)
    one, ten = (through_a_worker(rig, *catalogue_pdf(pages)) for pages in (100, 1000))
    yield ratio("1,000 pages that share resources, CPU", ten.seconds, one.seconds, "at a tenth", 15)
    refusal = through_a_worker(rig, of_many_pages(MOST_PAGES + 1), "a.pdf", errors.TooManyPages)
    yield f"Refusing {MOST_PAGES + 1:,} pages, CPU", f"{refusal.seconds:.2f} s", "", None, None


def local_documents(rig):
    def measure(document):
        return through_a_worker(rig, *document), bare(rig, *document)

    ours, docling = measure(workbook(240_000))
    yield memory_row("A workbook of 240,000 cells", ours, docling, 1100)
    yield ratio("The same, CPU", ours.seconds, docling.seconds, "bare Docling", 2)
    yield from local_pdfs(rig)
    deck = photo_deck(80)
    ours, docling = measure(deck)
    yield memory_row("A deck of 80 JPEG photos", ours, docling)
    yield ratio("The same, CPU", ours.seconds, docling.seconds, "bare Docling", None)
    yield ratio("The same, result", ours.result_size / MIB, len(deck[0]) / MIB, "upload", 3, "MiB")


def local_documents_tenfold(rig):
    """Linear growth is ten times the cost, and the target leaves half as much again for noise.

    LightRAG would refuse the result of 2.4 million cells, so the workbook starts from a tenth.
    """
    limits = {"max_file_size": "200MiB", "adapter_max_result_bytes": "400MiB"}
    for what, make, size in [
        ("A workbook of 240,000 cells", workbook, 24_000),
        ("A text PDF of 5,000 pages", text_pdf, 500),
        ("A deck of 800 photos", photo_deck, 80),
    ]:
        one, ten = (through_a_worker(rig, *make(n), **limits) for n in (size, 10 * size))
        yield ratio(f"{what}, memory", ten.mib / 1024, one.mib / 1024, "at a tenth", 10, "GiB")
        yield ratio("The same, CPU", ten.seconds, one.seconds, "at a tenth", 15)


def parse_lines(file):
    from docling_parse.pdf_parser import ContentLevel, DoclingPdfParser

    from trio_adapter.local.pdf.source import LINES

    lines = LINES.model_copy(
        update={"line_cells_content_level": ContentLevel.COMPUTE_AND_MATERIALIZE}
    )
    parsed = DoclingPdfParser().load(file, content_config=lines)
    for number in range(1, parsed.number_of_pages() + 1):
        parsed.get_page(number)
        parsed.unload_pages((number, number + 1))


if __name__ == "__main__":
    docling, source = converter(), Path(sys.argv[1])
    before = time.process_time()
    (parse_lines if source.suffix == ".pdf" else docling.convert)(source)
    print(json.dumps([peak_mib("self"), time.process_time() - before]))
