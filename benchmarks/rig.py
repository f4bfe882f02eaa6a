"""The processes and files of a measurement."""

import json
import os
import sys
import time
import zipfile
from contextlib import contextmanager

from tests import ROOT
from tests.peers.adapter import MIB, Adapter, free_port
from tests.real.programs import running, wait_for_url


def cpu_seconds(process):
    """All threads of another process, to the nanosecond. This is `clock_getcpuclockid`."""
    return time.clock_gettime(~process.pid << 3 | 2)


def cpu_for(process, work, *arguments):
    before = cpu_seconds(process)
    work(*arguments)
    time.sleep(0.1)  # the deletion follows the last byte, and counts
    return cpu_seconds(process) - before


def wall_for(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


class Rig:
    def __init__(self, folder):
        self.folder = folder

    def result(self, name, size, picture_root=""):
        """A deflated bundle of incompressible pictures, as Docling's are. Returns its name."""
        path = self.folder / f"{name}.zip"
        if not path.exists():
            picture = os.urandom(min(size, MIB) - 1024)
            names = [f"assets/{number}.png" for number in range(max(1, size // MIB))]
            pictures = [{"image": {"uri": picture_root + name}} for name in names]
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bundle:
                bundle.writestr("document.json", json.dumps({"pictures": pictures}))
                for member in names:
                    bundle.writestr(member, picture)
        return name

    @contextmanager
    def program(self, module, *arguments, python=sys.executable):
        port = free_port()
        command = [python, "-m", f"benchmarks.{module}", port, *arguments]
        with running(command, self.folder / f"{module}.log", PYTHONPATH=ROOT) as process:
            process.url = f"http://127.0.0.1:{port}"
            wait_for_url(f"{process.url}/health")
            yield process

    @contextmanager
    def adapter(self, permits=1, **settings):
        """Yields the adapter and the scripted Docling behind it."""
        with self.program("scripted_docling", self.folder, permits) as docling:
            settings |= {"adapter_upstream_endpoint": docling.url, "api_token": "token"}
            with Adapter(self.folder, concurrency=permits, **settings) as adapter:
                yield adapter, docling
