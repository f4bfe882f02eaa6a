"""Generated scans through the `local` upstream: what LightRAG indexes of them, and what they cost.

`python -m benchmarks.scans FILE` calls RapidOCR on each page with its defaults, and prints the CPU
time. `scans_by_vision_model` needs what `make test-models` installs.
"""

import io
import os
import random
import re
import subprocess
import sys
import time
import zipfile
from collections import Counter
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil
import pypdfium2
from reportlab import platypus
from reportlab.lib.enums import TA_JUSTIFY, TA_LEFT
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle

from benchmarks.local_documents import peak_mib
from benchmarks.measurements import ceiling, ratio
from benchmarks.rig import cpu_seconds
from tests import ROOT
from tests.local.scans.pages import file_of, joined, scan_of, scanned
from tests.peers import lightrag
from tests.peers.adapter import MIB, Adapter

PARTS_OF_A_SENTENCE = [
    "The harbour master|Our surveyor|A visiting engineer|Ms Quillfeather|The northern depot"
    "|Each of the tenants|Dr Ilverstoke|The joint committee|An independent auditor",
    "reported|finally approved|wrongly billed|measured|has insured|will dismantle|quickly verified",
    "{count} barrels of lamp oil|a modern kiln worth ${sum:,.2f}|invoice INV-{code}|{share:.1f}% of"
    " the copper wiring|the eastern breakwater|{count} illuminated manuscripts|policy KT-{code}",
    "on {day} February {year}|before the autumn storms|without any written warning|in {year}"
    "|although the figures were incomplete|after {day} weeks of difficult negotiation",
]
GOODS = ["Copper pipe", "Ball valve", "Roof slate", "Oak beam", "Lime mortar", "Window glass"]
FONTS = ["Times-Roman", "Helvetica", "Courier"]
MARGIN, GUTTER = 60, 18


class Scan(NamedTuple):
    content: bytes
    sentences: list[str]
    rows: list[str]


def sentence(draw):
    numbers = {"count": 900, "code": 99_999, "day": 28}
    values = {name: draw.randrange(2, most) for name, most in numbers.items()}
    values |= {"sum": draw.uniform(1, 99_999), "share": draw.uniform(1, 99)}
    words = " ".join(draw.choice(part.split("|")) for part in PARTS_OF_A_SENTENCE)
    return words.format(year=draw.randrange(1950, 2030), **values) + "."


def row(draw):
    count, price = draw.randrange(1, 120), draw.randrange(10, 99_999) / 100
    return [draw.choice(GOODS), str(count), f"{price:.2f}", f"{count * price:,.2f}"]


def scan(seed, dpi, columns=1, paragraphs=8, rows=8):
    """An A4 page in type of 9 to 11 points, with noise and up to two degrees of skew."""
    draw, font = random.Random(seed), FONTS[seed % len(FONTS)]
    size = 9 if font == "Courier" else draw.choice([10, 11])
    style = ParagraphStyle("", fontName=font, fontSize=size, leading=1.25 * size, spaceAfter=7)
    style.alignment = draw.choice([TA_LEFT, TA_JUSTIFY])
    texts = [[sentence(draw) for _ in range(4)] for _ in range(paragraphs)]
    table = [row(draw) for _ in range(rows)]
    parts = [platypus.Paragraph(" ".join(text), style) for text in texts]
    if table:
        rules = [("GRID", (0, 0), (-1, -1), 0.5, "black")] * draw.randrange(2)
        parts.append(platypus.Table(table, 90, style=[("FONT", (0, 0), (-1, -1), font), *rules]))
    sheet = scanned(typeset(parts, columns), dpi, skew=draw.uniform(-2, 2), noise=12)
    sentences = [each for text in texts for each in text]
    return Scan(file_of([sheet], dpi=dpi), sentences, [" ".join(cells) for cells in table])


def typeset(parts, columns):
    width = (A4[0] - 2 * MARGIN + GUTTER) / columns
    frames = [
        platypus.Frame(MARGIN + at * width, MARGIN, width - GUTTER, A4[1] - 2 * MARGIN, 0, 0, 0, 0)
        for at in range(columns)
    ]
    template = platypus.PageTemplate(frames=frames)
    platypus.BaseDocTemplate(file := io.BytesIO(), pageTemplates=[template]).build(parts)
    assert len(pypdfium2.PdfDocument(file.getvalue())) == 1
    return file.getvalue()


def tokens(text):
    return Counter(filter(None, (word.strip(".,") for word in text.split())))


def scores(scans, texts):
    """Each is what was right, and out of how many."""
    right, of = Counter(), Counter()
    for each, text in zip(scans, texts, strict=True):
        true, found = tokens(" ".join(each.sentences + each.rows)), tokens(text)
        numbers = Counter({word: count for word, count in true.items() if re.search(r"\d", word)})
        for what, wanted, given in [
            ("Words found", true, found),
            ("Words indexed that are true", found, true),
            ("Numbers exact", numbers, found),
            (
                "Sentences whole",
                Counter(each.sentences),
                {s: text.count(s) for s in each.sentences},
            ),
            ("Rows whole", Counter(each.rows), {r: text.count(r) for r in each.rows}),
        ]:
            right[what] += (wanted & Counter(given)).total()
            of[what] += wanted.total()
    return {what: (right[what], of[what]) for what in of}


def text_of(adapter, content):
    """What LightRAG indexes, with a table's cells parted by spaces."""
    from lightrag.parser.external.docling.ir_builder import DoclingIRBuilder

    with TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(adapter.convert(content, "a.pdf"))).extractall(folder)
        document = DoclingIRBuilder().normalize_from_workdir(Path(folder), document_name="a.pdf")
        indexed = lightrag.summary(document)["indexed"]
    return " ".join(re.sub(r"[\[|\]]|<picture>", " ", indexed).split())


@contextmanager
def warm_worker(rig):
    # A hundred noisy pages are past the usual size, and on a busy machine past the usual time.
    with Adapter(rig.folder, max_file_size=100 * MIB, inference_timeout_seconds=3600) as adapter:
        adapter.convert(scan_of(["The engine is loaded now."]), "a.pdf")
        worker = max(adapter.workers, key=lambda child: child.memory_info().rss)
        yield adapter, worker


def scans(rig):
    kinds = product([200, 300], [{}, {"columns": 2, "paragraphs": 11, "rows": 0}], FONTS)
    pages = [scan(seed, dpi, **layout) for seed, (dpi, layout, _) in enumerate(kinds)]
    with warm_worker(rig) as (adapter, worker):
        idle, began = cpu_seconds(worker), time.perf_counter()
        texts = [text_of(adapter, page.content) for page in pages]
        ours, wall = cpu_seconds(worker) - idle, time.perf_counter() - began
    floors = [98, 98, 93, 88, None]
    for (what, (right, of)), floor in zip(scores(pages, texts).items(), floors, strict=True):
        most = floor and f"{100 - floor}% wrong"
        met = floor and 100 * right >= floor * of
        yield f"Scans: {what.lower()}", f"{right / of:.1%} of {of:,}", "", most, met
    (rig.folder / "scans.pdf").write_bytes(joined(*(page.content for page in pages)))
    command = [sys.executable, "-m", __name__, rig.folder / "scans.pdf"]
    bare = float(subprocess.check_output(command, cwd=ROOT, stderr=subprocess.DEVNULL))
    yield ratio("A scanned page, CPU", ours / len(pages), bare / len(pages), "bare RapidOCR", 1)
    yield "The same, cores in use", f"{ours / wall:.1f}", "", None, None


def scans_memory(rig):
    """The hundred pages are short, as a page's memory goes with its pixels and not its text."""
    fine = scanned(scan(0, 200).content, 600, noise=4).convert("RGB")
    short = [scan(seed, 200, paragraphs=1, rows=0).content for seed in range(10)] * 10
    for what, content, name in [
        ("A colour scan at 600 dpi", file_of([fine] * 2, dpi=600), "a.pdf"),
        ("The same as a TIFF", file_of([fine], "TIFF", 600, compression="jpeg"), "a.tiff"),
        ("A scan of 100 pages", joined(*short), "a.pdf"),
    ]:
        with warm_worker(rig) as (adapter, worker):
            adapter.convert(content, name)
            yield ceiling(f"{what}, memory", peak_mib(worker.pid), 1024, "MiB")


def scans_by_vision_model(rig):
    """Two short pages, as the model takes minutes for each."""
    from tests.real.test_models import full_docling

    pages = [scan(seed, 200, paragraphs=1, rows=3) for seed in range(2)]

    def measured(adapter, process):
        text_of(adapter, scan_of(["The model is loaded now."]))
        idle = cpu_seconds(process)
        texts = [text_of(adapter, page.content) for page in pages]
        figures = {what: f"{right} of {of}" for what, (right, of) in scores(pages, texts).items()}
        figures["CPU for a page"] = f"{(cpu_seconds(process) - idle) / len(pages):.1f} s"
        return figures | {"Memory": f"{peak_mib(process.pid):.0f} MiB"}

    with warm_worker(rig) as (adapter, worker):
        ours = measured(adapter, worker)
    os.environ["OMP_NUM_THREADS"] = "1"  # Threads that wait for each other would count as CPU.
    with full_docling(rig.folder) as adapter:
        [server] = (p for p in psutil.Process().children(recursive=True) if "run" in p.cmdline())
        theirs = measured(adapter, server)
    for what, figure in ours.items():
        yield f"Two short scans: {what}", figure, f"{theirs[what]} vision model", None, None


def bare_cpu_seconds(file):
    from rapidocr import RapidOCR

    engine, seconds = RapidOCR(), []
    sheets = [
        next(page.get_objects()).get_bitmap().to_pil() for page in pypdfium2.PdfDocument(file)
    ]
    for sheet in [sheets[0].crop((0, 0, 800, 400)), *sheets]:  # the first loads the models
        before = time.process_time()
        engine(sheet)
        seconds.append(time.process_time() - before)
    return sum(seconds[1:])


if __name__ == "__main__":
    print(bare_cpu_seconds(sys.argv[1]))
