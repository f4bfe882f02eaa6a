"""`python -m benchmarks [NAME...]` prints a Markdown table of figures, baselines and targets."""

import resource
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import local_documents, measurements, office, preparing, recovery, scans, sheets
from benchmarks.rig import Rig

USUAL = [
    *measurements.ALL,
    preparing.preparing,
    preparing.preparing_at_once,
    sheets.sheets,
    office.office,
    recovery.recovery,
    local_documents.local_documents,
]
# The first is part of `local_documents`, and each of the others takes many minutes.
ONLY_BY_NAME = [
    local_documents.local_pdfs,
    local_documents.local_documents_tenfold,
    scans.scans,
    scans.scans_memory,
    scans.scans_by_vision_model,
]


def main(names):
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 8192), most_files))
    known = {measure.__name__: measure for measure in USUAL + ONLY_BY_NAME}
    if unknown := set(names) - known.keys():
        sys.exit(f"No such measurement: {', '.join(unknown)}. There are: {', '.join(known)}")
    print("| Work | Adapter | Baseline | Target |\n|---|---|---|---|")
    with TemporaryDirectory(dir="/dev/shm") as folder:
        for name in names or [measure.__name__ for measure in USUAL]:
            for what, figure, baseline, target, met in known[name](Rig(Path(folder))):
                verdict = f"≤ {target}: {'met' if met else 'MISSED'}" if target else ""
                print(f"| {what} | {figure} | {baseline} | {verdict} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
