"""LightRAG gets no less of a PDF through the local Docling than with its own parser."""

import random
import re
from collections import Counter

import pytest
from fpdf import FPDF
from reportlab.platypus import Table

from tests.local import reports
from tests.peers import lightrag, own_parsers

WORDS = [
    "ferry",
    "tide",
    "crew",
    "cargo",
    "north",
    "quay",
    "waits",
    "the",
    "Oban",
    "long-term",
    "14",
]
HEADER, SEEDS = "Policy HB-2291", range(4)


def plan_of(seed):
    """Sections of a heading, paragraphs and rows. Each sentence and row has a word of its own."""
    draw, names = random.Random(seed), (f"Mark{n}x" for n in range(10**6))

    def sentence():
        return " ".join([next(names), *draw.choices(WORDS, k=draw.randint(5, 20)), "today."])

    def row():
        return [next(names), draw.choice(["", "by the metre", "Boxed"]), str(draw.randrange(999))]

    return [
        (
            f"About {next(names)}",
            [[sentence() for _ in range(draw.randint(1, 9))] for _ in range(draw.randint(1, 6))],
            [row() for _ in range(draw.randint(1, 25))],
        )
        for _ in range(5)
    ]


def by_reportlab(plan):
    story = []
    for heading, paragraphs, rows in plan:
        story.append(reports.heading(heading))
        story += [reports.paragraph(" ".join(sentences)) for sentences in paragraphs]
        story.append(Table(rows))
    return reports.pdf_of(story, HEADER)


def by_fpdf2(plan):
    class Report(FPDF):
        def header(self):
            self.cell(text=HEADER)
            self.ln(15)

        def footer(self):
            self.set_y(-15)
            self.cell(text=f"Page {self.page_no()} of {{nb}}")

    report = Report()
    report.set_font("Times", size=12)
    report.add_page()
    for heading, paragraphs, rows in plan:
        if report.will_page_break(20):
            report.add_page()
        report.start_section(heading)
        for text in [heading, *map(" ".join, paragraphs)]:
            report.multi_cell(0, 6, text)
            report.ln(4)
        with report.table(rows, first_row_as_headings=False):
            pass
    return bytes(report.output())


@pytest.mark.parametrize("make", [by_reportlab, by_fpdf2])
def test_a_report_is_indexed_as_it_was_written(local, tmp_path, make):
    plans = {tmp_path / f"{seed}.pdf": plan_of(seed) for seed in SEEDS}
    for file, plan in plans.items():
        file.write_bytes(make(plan))
    results = lightrag.parse(local.url, list(plans)), own_parsers.parse(plans, "legacy")
    cut_alone = 0
    for plan, ours, alone in zip(plans.values(), *results, strict=True):
        text, lines = ours["indexed"], ours["indexed"].splitlines()
        assert words_in(text) == words_in(alone["indexed"])
        assert text.count(HEADER) == 1
        assert ours["headings"][-len(plan) :] == [heading for heading, _, _ in plan]
        for _, paragraphs, rows in plan:
            sentences = [sentence for paragraph in paragraphs for sentence in paragraph]
            assert [each for each in sentences if each not in " ".join(lines)] == []
            assert {" ".join(filter(None, row)) for row in rows} <= set(lines)
            cut_alone += sum(each not in " ".join(alone["indexed"].split()) for each in sentences)
    assert cut_alone, "no sentence runs over a page, so the test shows too little"


def words_in(text):
    return Counter(re.findall(r"\w+", re.sub(rf"{HEADER}|Page \d+( of\s+\d+)?", "", text)))
