"""Sends generated files through preparing, both Doclings, recovery and LightRAG, to an oracle.

`python -m tests.bundle.fuzz COUNT [FIRST_SEED]` does it for many.
"""

import io
import random
import sys
import warnings
from collections import Counter
from functools import cache
from tempfile import TemporaryDirectory

from tests.bundle import oracle
from tests.bundle.mending import recovered
from tests.bundle.outlines import Author
from tests.bundle.sources import WRITERS
from tests.peers import lightrag
from tests.peers.stock_docling import convert, saved_as_by_atlas
from tests.prepare.sheets import generated as workbooks
from tests.prepare.slides import generated as decks
from tests.prepare.web.drafts import draft_of
from tests.prepare.word import generated as word_files
from trio_adapter.child.frames import Request


def source_of(seed):
    """An outline's file: its name, its content, and the outline."""
    outline, format_ = Author(seed).outline(), list(WRITERS)[seed % len(WRITERS)]
    return f"a.{format_}", WRITERS[format_](outline), outline


# Each makes a file from a seed, and finds the faults in what is indexed of it. They take turns,
# and the outlines have one for each of their formats.
KINDS = [
    *[(source_of, oracle.faults_in)] * len(WRITERS),
    *((each.source_of, each.faults_in) for each in (word_files, decks, workbooks)),
]


def prepared(name, content):
    draft = draft_of(content, name)
    return f"a.{draft.suffix}", draft.content


def by_stock_docling(name, content):
    return saved_as_by_atlas(convert(name, content))


def by_local_docling(name, content):
    """It changes how its whole process stores pictures, which changes no text."""
    bundle = io.BytesIO()
    _local_reader().answer(Request(name, len(content)), content, bundle)
    return bundle.getvalue()


@cache
def _local_reader():
    from trio_adapter.local.reader import Reader

    return Reader()


def main(count, first_seed=None):
    first_seed = random.randrange(10**9) if first_seed is None else first_seed
    print(f"{count} documents from seed {first_seed}", flush=True)
    warnings.filterwarnings("ignore", "Provenance bbox")  # of a shape that is off its slide
    made, wrong = Counter(), 0
    with TemporaryDirectory() as folder, lightrag.both_ir_builders(folder) as index:
        for seed in range(first_seed, first_seed + count):
            make, faults_in = KINDS[seed % len(KINDS)]
            name, content, truth = make(seed)
            made[name.rpartition(".")[2]] += 1
            copy = prepared(name, content)
            stock = index(recovered(by_stock_docling(*copy)))
            local = index(recovered(by_local_docling(*copy)))
            faults = faults_in(stock, truth)
            if (local["indexed"], local["outline"]) != (stock["indexed"], stock["outline"]):
                faults.append("the two Doclings differ")
            if faults:
                wrong += 1
                print(f"seed {seed}, {name}: {faults[0]}", flush=True)
    print(", ".join(f"{files} {suffix}" for suffix, files in sorted(made.items())))
    print(f"{wrong} of {count} documents have a fault.")
    sys.exit(1 if wrong else 0)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
