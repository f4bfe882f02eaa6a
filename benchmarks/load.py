"""What `load` itself costs for a small and a large folder, against a stand-in for LightRAG."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.commands.load.stand_in import KEY, StandIn
from tests.peers.adapter import COMMAND

# A child's peak starts at its parent's size, so a small process stands between us and `load`.
METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(f"{used.ru_maxrss / 1024:.0f} MiB, {used.ru_utime + used.ru_stime:.1f} s of CPU")
"""


def measure(count):
    with TemporaryDirectory() as home, StandIn() as lightrag:
        for number in range(count):
            file = Path(home, f"documents/{number // 100}/report {number}.md")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"Report {number}")
        load = [COMMAND, "load", "documents", "--url", lightrag.url, "--adapter", lightrag.url]
        variables = os.environ | {"LIGHTRAG_API_KEY": KEY, "XDG_CACHE_HOME": home}
        for run in ("first", "second"):
            lightrag.requests.clear()
            cost = subprocess.check_output(
                [sys.executable, "-c", METER, *load], cwd=home, env=variables, text=True
            )
            print(f"{count} files, {run} run: {lightrag.requests.total()} requests, {cost.strip()}")


if __name__ == "__main__":
    for count in (100, 10_000):
        measure(count)
