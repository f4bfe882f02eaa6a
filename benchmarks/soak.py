"""`python -m benchmarks.soak [JOBS]`: with a fault in every tenth job, nothing may leak."""

import socket
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from tests.peers.adapter import MIB, Adapter, form, head, read_to_end, submit_head
from tests.peers.docling import Atlas, large_bundle, zip_of

CLIENTS = 4
MEMORY_SLACK = 2 * MIB  # Python's own arenas come and go by the MiB
SETTINGS = {
    "adapter_max_jobs": 2 * CLIENTS,
    "concurrency": CLIENTS,
    "adapter_admission_wait_seconds": 30,
    "adapter_upstream_backoff_seconds": 0.01,
    "adapter_max_result_bytes": "9MiB",
    "upload_timeout_seconds": 2,
    "inference_timeout_seconds": 2,
    "adapter_download_timeout_seconds": 2,
    "adapter_result_ttl_seconds": 2,
}
RESULTS = {
    b"good": zip_of({"a.json": '{"uri": "/tmp/x/a.png"}', "a.png": bytes(20_000)}),
    b"large": large_bundle(8 * MIB),
    b"too large": large_bundle(10 * MIB),
    b"no zip": b"text",
    b"corrupt": None,
}


def convert(upload):
    if upload.content == b"hangs":
        time.sleep(2.5)
    return RESULTS.get(upload.content)


def fails(content):
    def fault(adapter):
        assert adapter.failure(content)

    return fault


def upload_left(adapter):
    adapter.connect(submit_head(9999) + form()[:99]).close()


def upload_stalls(adapter):
    assert b" 408 " in read_to_end(adapter.connect(submit_head(9999)))


def cancelled(adapter):
    assert adapter.http.delete(f"/v1/tasks/{adapter.submit(b'good')}").status_code == 204


def download_left(adapter):
    with adapter.connect(head("GET", f"/v1/result/{adapter.ready(b'large')}")) as reader:
        reader.recv(1000, socket.MSG_WAITALL)


def download_stalls(adapter):
    with adapter.connect(head("GET", f"/v1/result/{adapter.ready(b'large')}")):
        time.sleep(2.2)


FAULTS = {
    **{name.decode(): fails(name) for name in (b"too large", b"no zip", b"corrupt", b"hangs")},
    **{
        f.__name__: f
        for f in (upload_left, upload_stalls, cancelled, download_left, download_stalls)
    },
    "unclaimed": lambda adapter: adapter.ready(b"good"),
}


def run_job(adapter, number):
    if number % 10:
        assert adapter.convert(b"good").startswith(b"PK")
        return "good"
    name = list(FAULTS)[number // 10 % len(FAULTS)]
    FAULTS[name](adapter)
    return name


def at_rest(adapter):
    adapter.wait_until_empty()
    time.sleep(6)  # after 5 s, the client's pool closes its spare connections on its next use
    # Hypercorn leaves a cut download's last chunk in a cycle. These bring on its collection.
    for _ in range(100):
        adapter.convert(b"good")
    time.sleep(0.5)
    return {
        "tasks": adapter.metric("tasks"),
        "descriptors": psutil.Process(adapter.process.pid).num_fds(),
        "memory": adapter.memory("VmRSS"),
    }


def main(jobs=10_000):
    jobs, done = int(jobs), Counter()
    with TemporaryDirectory(dir="/dev/shm") as folder, Atlas() as atlas:
        atlas.convert, atlas.permits = convert, threading.Semaphore(100)
        with Adapter(Path(folder), **atlas.settings, **SETTINGS) as adapter:
            states = []
            for numbers in (range(jobs // 10), range(jobs // 10, jobs)):
                with ThreadPoolExecutor(CLIENTS) as pool:
                    done.update(pool.map(lambda number: run_job(adapter, number), numbers))
                states.append(at_rest(adapter))
                print(
                    f"after {done.total()} jobs: spool empty, slots free, {states[-1]}", flush=True
                )
            assert adapter.stop() == 0
    print(dict(done))
    early, late = states
    assert (late["tasks"], late["descriptors"]) == (early["tasks"], early["descriptors"])
    assert late["memory"] <= early["memory"] + MEMORY_SLACK


if __name__ == "__main__":
    main(*sys.argv[1:])
