"""Sends generated files through Docling, the adapter and LightRAG, and asks the oracle.

`python -m tests.bundle.fuzz COUNT [FIRST_SEED]` does it for many: the first half with a stock
Docling, and the rest with the local one.
"""

import io
import random
import sys
from collections import Counter
from functools import cache
from tempfile import TemporaryDirectory

from tests.bundle import known_faults, oracle
from tests.bundle.mending import recovered
from tests.bundle.outlines import Author
from tests.bundle.sources import WRITERS
from tests.peers import lightrag
from tests.peers.stock_docling import convert, saved_as_by_atlas


def source_of(seed):
    """An outline, a format, and the file."""
    outline, format_ = Author(seed).outline(), list(WRITERS)[seed % len(WRITERS)]
    return outline, format_, WRITERS[format_](outline)


def by_stock_docling(name, content):
    return saved_as_by_atlas(convert(name, content))


def by_local_docling(name, content):
    """It changes Docling for its whole process, so a stock one cannot follow it."""
    bundle = io.BytesIO()
    _local_reader().convert(name, content, False, bundle)
    return bundle.getvalue()


@cache
def _local_reader():
    from trio_adapter.local.reader import Reader

    return Reader()


def judge(result, outline, format_):
    """The names of the known faults in a result, and the faults that nothing excuses."""
    faults = oracle.faults_in(result, outline)
    names = [known_faults.name_of(fault, outline, format_) for fault in faults]
    unknown = [fault for fault, name in zip(faults, names, strict=True) if not name]
    return set(filter(None, names)), unknown


def main(count, first_seed=None):
    first_seed = random.randrange(10**9) if first_seed is None else first_seed
    print(f"{count} documents from seed {first_seed}", flush=True)
    documents_with, wrong = Counter(), 0
    with TemporaryDirectory() as folder, lightrag.both_ir_builders(folder) as index:
        for number, seed in enumerate(range(first_seed, first_seed + count)):
            docling = by_stock_docling if 2 * number < count else by_local_docling
            outline, format_, content = source_of(seed)
            result = index(recovered(docling(f"a.{format_}", content)))
            known, unknown = judge(result, outline, format_)
            names = {f"known: {name}" for name in known} | {fault.kind for fault in unknown}
            documents_with.update(f"{docling.__name__}, {name}" for name in names)
            if unknown:
                wrong += 1
                kind, found, *_ = unknown[0]
                print(f"seed {seed}, {format_}, {docling.__name__}: {kind}: {found!r}", flush=True)
    for name, documents in sorted(documents_with.items()):
        print(f"{documents:6} {name}")
    print(f"{wrong} of {count} documents have a fault that is not on the list of Docling's.")
    sys.exit(1 if wrong else 0)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
