"""What the recovery of text costs on a JSON of 200 MiB."""

import io
import json
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from statistics import median, quantiles

from benchmarks.client import Client
from benchmarks.measurements import ceiling, ratio
from benchmarks.rig import cpu_for, wall_for
from tests.bundle import huge
from tests.bundle.mending import outcome_of
from trio_adapter.units import KIB, MIB

SHAPES = {
    "many texts": huge.many_texts,
    "one table": huge.one_table,
    "tables of 100 KB": huge.many_tables,
}
ROUNDS = 3


def _cpu_to_load(path):
    text = zipfile.ZipFile(path).read("a.json").decode()
    began = time.process_time()
    _kept = json.loads(text)  # Freeing it is no part of the baseline.
    return time.process_time() - began


def _convert(url, name):
    """On a slow host the job outlasts one poll."""
    with Client(url) as client:
        task = client.submit(name, KIB)
        status = "pending"
        while status in {"pending", "started"}:
            client.ask_for_status(task)
            status = json.load(client.receive())["task_status"]
        client.discard(client.get(f"/v1/result/{task}"))


def _health_p99(adapter, name):
    times = []
    with ThreadPoolExecutor(1) as pool, Client(adapter.url) as client:
        job = pool.submit(_convert, adapter.url, name)
        while not job.done():
            times.append(wall_for(lambda: client.get("/health").read()))
            time.sleep(0.005)
        job.result()
    return 1000 * quantiles(times, n=100)[-1]


def _cpu_for_one_cell(path, paragraphs):
    huge.write(path, huge.one_cell(paragraphs))
    began = time.process_time()
    assert outcome_of(lambda: io.FileIO(path, "r+")) == "recovered"
    return time.process_time() - began


def recovery(rig):
    path, name = rig.folder / "long.zip", "long-0.pdf"
    for shape, make in SHAPES.items():
        huge.write(path, make(200 * MIB))
        with rig.adapter() as (adapter, _), ProcessPoolExecutor(1) as pool:
            adapter.http.get("/health")
            idle = adapter.memory("VmRSS")
            rounds = [
                (
                    cpu_for(adapter.process, _convert, adapter.url, name),
                    pool.submit(_cpu_to_load, path).result(),
                )
                for _ in range(ROUNDS)
            ]
            growth = (adapter.memory() - idle) / MIB
            p99 = _health_p99(adapter, name)
            assert adapter.metric('recoveries_total{outcome="recovered"}') == ROUNDS + 1
        ours, loading = map(median, zip(*rounds, strict=True))
        yield ratio(f"CPU, recovery in 200 MiB of JSON, {shape}", ours, loading, "json.loads", 3)
        yield ceiling("Memory, added at peak by that job", growth, 20, "MiB")
        yield ceiling("`/health` p99 meanwhile", p99, 25, "ms")
    short, long = (min(_cpu_for_one_cell(path, n) for _ in range(ROUNDS)) for n in (900, 9000))
    yield ratio("CPU, recovery in a cell of 9,000 paragraphs", long, short, "one of 900", 15)
    path.unlink()
