"""`python -m benchmarks [NAME...]` prints a Markdown table of figures, baselines and targets."""

import resource
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import measurements
from benchmarks.rig import Rig


def main(names):
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 8192), most_files))
    known = {measure.__name__: measure for measure in measurements.ALL}
    if unknown := set(names) - known.keys():
        sys.exit(f"No such measurement: {', '.join(unknown)}. There are: {', '.join(known)}")
    print("| Work | Adapter | Baseline | Target |\n|---|---|---|---|")
    with TemporaryDirectory(dir="/dev/shm") as folder:
        for name in names or known:
            for what, figure, baseline, target, met in known[name](Rig(Path(folder))):
                verdict = f"≤ {target}: {'met' if met else 'MISSED'}" if target else ""
                print(f"| {what} | {figure} | {baseline} | {verdict} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
