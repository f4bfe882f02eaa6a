"""Scores as Markdown. They come by trial and type, and then by LightRAG's version."""

from collections import defaultdict

from benchmarks.indexing.scores import Share
from benchmarks.indexing.trials import OFFICE_AND_WEB

FACTS = {f"Facts, {kind}": ([kind], "facts") for kind in [*OFFICE_AND_WEB, "pdf"]}
CHUNKS = {
    "Office and web: paragraphs with their heading": (OFFICE_AND_WEB, "paragraphs_with_heading"),
    "Rows with their header": (OFFICE_AND_WEB, "rows_with_header"),
    "PDF: paragraphs with their heading": (["pdf"], "paragraphs_with_heading"),
    "Sentences in one piece": (["pdf"], "whole_sentences"),
    "Rows on one line": (["pdf"], "rows_on_a_line"),
}


def in_short(scores):
    """Where the versions of LightRAG differ, a cell has the figure of each."""
    trials = list(dict.fromkeys(trial for trial, _ in scores))

    def cell(trial, kinds, field):
        # Without a Docling, a type that the trial does not name gets the default parser.
        readers = [trial, *trials[:1]] if trial.docling == "none" else [trial]
        by_version = defaultdict(list)
        for kind in kinds:
            found = next((scores[each, kind] for each in readers if (each, kind) in scores), {})
            for version, score in found.items():
                by_version[version] += filter(None, [getattr(score, field)])
        totals = (Share(*map(sum, zip(*each, strict=True))) for each in by_version.values() if each)
        return " or ".join(map(str, dict.fromkeys(totals)))

    return "\n\n".join(
        _table(
            ["LightRAG", *columns],
            [[each.name, *(cell(each, *what) for what in columns.values())] for each in trials],
        )
        for columns in (FACTS, CHUNKS)
    )


def in_full(scores):
    header = ["Type", "Docling", "`LIGHTRAG_PARSER`", "LightRAG", "Facts", "Not indexed"]
    header += ["With heading", "Whole", "Whole sentences", "With header", "On one line"]
    rows = []
    for (trial, kind), by_version in scores.items():
        parser = f"`{trial.parser}`" if trial.parser else "unset"
        are_alike = len(set(by_version.values())) == 1
        for version, score in list(by_version.items())[: 1 if are_alike else None]:
            rows.append([kind, trial.docling, parser, "both" if are_alike else version, *score])
    return _table([*header, "Tokens in chunks"], rows)


def _table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
