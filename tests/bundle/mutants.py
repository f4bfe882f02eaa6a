"""Makes a copy of recovery tell one falsehood after another. The tests' judges must see each."""

import importlib
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import trio_adapter
from tests import ROOT
from tests.bundle import cases, fuzz, oracle
from tests.bundle.mending import DEFAULTS
from tests.harness.disk import Handle
from tests.peers import lightrag

SEEDS = range(36)
CONTROL = ("logos.py", "_LEAST_PAGES = 3", "_LEAST_PAGES = 1 + 2")

# The oracle must catch these in generated files.
BY_THE_ORACLE = {
    "a heading under its equal": ("headings.py", "[-1] >= level", "[-1] > level"),
    "a skipped level stays": ("headings.py", "level=depth - 1", "level=depth"),
    "Word's number is cut": ("lines.py", "document.mimetype in _PIECES_TOUCH", "False"),
    "a space after a bracket": ("spacing.py", "_ends_in_an_opening(self._ending) or ", ""),
    "a space before a stop": ("spacing.py", " or closes", ""),
    "an exponent joins its base in a line": ("lines.py", "{opening}{words}</{tag}>", "{words}"),
    "an exponent joins its base in a cell": ("cells.py", "<{tag}>{words}</{tag}>", "{words}"),
    "lowered text is raised": ("document.py", '"sub": "sub"', '"sub": "sup"'),
    "struck-out text runs on": ("spacing.py", " and is_struck(before) == is_struck(piece)", ""),
    "a piece is indexed twice": ("lines.py", "document.hide(piece)", "pass"),
    "a comment is indexed": ("visibility.py", "self._wants_notes and not", "not"),
}
# No generated file has these once it is prepared, so the written cases must.
BY_THE_CASES = {
    "two lines become one word": ("lines.py", "document.mimetype in _PIECES_TOUCH", "True"),
    "a fraction joins a number": ("spacing.py", "(not mark.isalnum() or needs_no_space)", "True"),
    "a Markdown cell's lines run on": ("document.py", "and is_named_markdown", "and False"),
    "a Markdown cell's number is cut": ("document.py", 'self.mimetype == "text/html" and ', ""),
    "a newer schema is skipped": ("document.py", r"(\d{1,9})", r"(\d|1[0-2])"),
    "an older schema's pieces are joined": ("document.py", "= (1, 11)", "= (1, 0)"),
    "a cell's paragraphs run on": ("cells.py", "_line_of(phrase.part) == line and ", ""),
    "a quote passes for inches": ("spacing.py", " and not opens_a_quotation", ""),
    "the wrong digit is raised": ("cells.py", " or _dense(gap)", ""),
    "a logo on every page": ("walk.py", "self._logos.hide_repeats()", "[]"),
    "a photo passes for a logo": ("logos.py", "self._placings[image]", "self._placings[0]"),
    "a tick passes for a logo": ("logos.py", "times_on[page] == ", ""),
    "a green light passes for a logo": ("logos.py", " == ((page, box) in taken)", ""),
    "a sign moves to the next amount": ("spacing.py", "_AMOUNT_AND_SIGN.search(text)", "False"),
    "two exponents become one": ("lines.py", " and is_struck(run[-1]) == is_struck(piece)", ""),
    "a table loses its ticks": ("logos.py", "filter(in_tables.isdisjoint, logos)", "logos"),
    "a hidden sheet is named": ("walk.py", "self._visibility.is_hidden_sheet(group)", "False"),
    "a hidden table's footnote": ("walk.py", "notes.leave_hidden(self._document, node)", "pass"),
    "a box is ticked wrongly": (
        "checkboxes.py",
        "CHECKBOXES[node.label]",
        "max(CHECKBOXES.values())",
    ),
    "a page number is indexed": ("margins.py", " or self._is_a_page_number(text, node)", ""),
    "a header on every page": ("margins.py", "self._known.isdisjoint(keys)", "True"),
    "a batch passes for a page": ("margins.py", "<= _LONGEST_FRONT_MATTER and", ">= 0 and"),
    "an axis is one number": ("lettering.py", '" ".join(filter', '"".join(filter'),
}


def mutated(file, old, new):
    text = (ROOT / "trio_adapter/bundle/recovery" / file).read_text()
    assert text.count(old) == 1, f"{file} must have {old!r} exactly once"
    return text.replace(old, new)


@contextmanager
def mending_with(mutant):
    """Yields a function that mends a bundle with the changed copy. Docling loads only once so."""

    def mend(bundle):
        content = bytearray(bundle)
        notices = check.check_and_mend(DEFAULTS, lambda: Handle(content), lambda: None)
        # Only a falsehood counts, not a mutant that merely fails to run.
        assert not any(notice.error_type for notice in notices), notices
        return bytes(content)

    with TemporaryDirectory() as copy:
        shutil.copytree(ROOT / "trio_adapter/bundle", Path(copy, "bundle"))
        Path(copy, "bundle/recovery", mutant[0]).write_text(mutated(*mutant))
        for name in [name for name in sys.modules if name.startswith("trio_adapter.bundle")]:
            del sys.modules[name]
        trio_adapter.__path__.insert(0, copy)
        check = importlib.import_module("trio_adapter.bundle.check")
        trio_adapter.__path__.remove(copy)
        yield mend


def main():
    generated = [
        (fuzz.by_stock_docling(*fuzz.prepared(name, content)), outline)
        for name, content, outline in map(fuzz.source_of, SEEDS)
    ]

    def by_the_oracle(mend):
        for bundle, outline in generated:
            for fault in oracle.faults_in(index(mend(bundle)), outline):
                yield f"{fault.kind}: {fault.found!r}"

    def by_the_cases(mend):
        for name, (bundle, expected) in cases.CASES.items():
            if cases.spaced(index(mend(bundle))) != expected:
                yield name

    caught = []
    with TemporaryDirectory() as folder, lightrag.ir_builder("1.5.7", folder) as index:
        with mending_with(CONTROL) as mend:
            if faults := [*by_the_oracle(mend), *by_the_cases(mend)]:
                sys.exit(f"The unbroken control fails, so no catch counts: {faults}")
        for mutants, judge in [(BY_THE_ORACLE, by_the_oracle), (BY_THE_CASES, by_the_cases)]:
            for name, mutant in mutants.items():
                with mending_with(mutant) as mend:
                    fault = next(judge(mend), None)
                print(f"caught  {name}: {fault}" if fault else f"MISSED  {name}", flush=True)
                caught.append(bool(fault))
    print(f"The unbroken control passes. {sum(caught)} of {len(caught)} falsehoods were caught.")
    sys.exit(0 if all(caught) else 1)


if __name__ == "__main__":
    main()
