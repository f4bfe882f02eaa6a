"""Each measurement yields rows: what, the figure, its baseline, the target, whether it is met."""

import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from statistics import median, quantiles

import psutil

from benchmarks.client import Client, convert
from benchmarks.rig import cpu_for, wall_for
from tests import documents
from tests.peers import lightrag
from tests.peers.adapter import MIB, Adapter, eventually
from tests.peers.docling import Upload, real_docling
from tests.real.programs import PEERS
from trio_adapter.units import KIB

SMALL = 100 * KIB


def ratio(what, figure, baseline, name, target, unit="s"):
    beside = f"{baseline:.3g} {unit} {name}: {figure / baseline:.2f}x"
    met = None if target is None else figure <= target * baseline
    return what, f"{figure:.3g} {unit}", beside, target and f"{target}x", met


def ceiling(what, figure, target, unit, beside=""):
    return what, f"{figure:.3g} {unit}", beside, f"{target} {unit}", figure <= target


def cpu(rig):
    plain = f"{rig.result('large', 99 * MIB)}-0.pdf"
    absolute = f"{rig.result('absolute', 99 * MIB, '/tmp/provider/')}-0.pdf"
    with (
        rig.adapter() as (adapter, docling),
        rig.program("bare_copy", docling.url, rig.folder) as bare,
        rig.program(
            "fastapi_relay", docling.url, rig.folder, python=PEERS / "fastapi/bin/python"
        ) as relay,
    ):
        runs = [(adapter.process, adapter.url, name) for name in (plain, absolute)]
        runs += [(baseline, baseline.url, plain) for baseline in (bare, relay)]
        rounds = [
            [cpu_for(process, convert, url, name, 50 * MIB) for process, url, name in runs]
            for _ in range(12)
        ]
    ours, mending, copy, fastapi = map(median, zip(*rounds[1:], strict=True))
    yield ratio("CPU, 50 MiB up and 99 MiB down", ours, copy, "bare copy", 3)
    yield ratio("The same", ours, fastapi, "FastAPI relay", 0.5)
    yield ratio("The same, with picture paths to mend", mending, copy, "bare copy", None)


def memory(rig):
    def measure(scale):
        name = f"{rig.result('large' if scale == 1 else 'huge', scale * 99 * MIB)}-0.pdf"
        limits = {"max_file_size": scale * 50 * MIB, "adapter_max_result_bytes": scale * 100 * MIB}
        with rig.adapter(**limits) as (adapter, _):
            adapter.http.get("/health")
            idle = adapter.memory("VmRSS")
            convert(adapter.url, name, scale * 50 * MIB)
            return idle / MIB, (adapter.memory() - idle) / MIB

    idle, growth = map(median, zip(*(measure(1) for _ in range(3)), strict=True))
    yield ceiling("Memory, idle", idle, 65, "MiB")
    yield ceiling("Memory, added at peak by that job", growth, 20, "MiB")
    tenfold = measure(10)[1]
    yield ceiling("The same, limits and sizes tenfold", tenfold, 20, "MiB", f"{growth:.3g} MiB")
    (rig.folder / "huge.zip").unlink()


def span(results):
    assert [result["error"] for result in results] == [None] * len(results)
    return max(r["ended"] for r in results) - min(r["began"] for r in results)


def queue(rig):
    file = documents.write(rig.folder / f"{rig.result('small', SMALL)}-500.pdf")

    def measure():
        clients = [lightrag.start(adapter.url, [file] * 5) for _ in range(2)]
        return span([result for client in clients for result in lightrag.results_of(client)])

    with rig.adapter() as (adapter, _):
        seconds = median(measure() for _ in range(3))
    yield ratio("Ten 0.5 s conversions, two LightRAG clients", seconds, 5, "Docling's own", 1.1)


def latency(rig):
    name = f"{rig.result('small', SMALL)}-0.pdf"

    def directly():
        with Client(docling.url) as client:
            client.discard(client.post(name, SMALL, "/internal/lightrag/bundle"))

    with rig.adapter() as (adapter, docling):
        rounds = [
            (wall_for(convert, adapter.url, name, SMALL), wall_for(directly)) for _ in range(150)
        ]
    through, direct = (1000 * median(times) for times in zip(*rounds, strict=True))
    beside = f"{direct:.2g} ms direct"
    yield ceiling("100 KiB, submit to last byte, added", through - direct, 20, "ms", beside)


def _keep_converting(url, name, size, seconds):
    count, end = 0, time.monotonic() + seconds
    while time.monotonic() < end:
        convert(url, name, size)
        count += 1
    return count


def health(rig):
    name = f"{rig.result('large', 99 * MIB)}-0.pdf"

    def p99(seconds):
        times, end = [], time.monotonic() + seconds
        with Client(adapter.url) as client:
            while time.monotonic() < end:
                times.append(wall_for(lambda: client.get("/health").read()))
                time.sleep(0.005)
        return 1000 * quantiles(times, n=100)[-1]

    def p99_under_load():
        jobs = [pool.submit(_keep_converting, adapter.url, name, 50 * MIB, 5) for _ in range(2)]
        figure = p99(5)
        assert all(job.result() for job in jobs)
        return figure

    with ProcessPoolExecutor(2) as pool, rig.adapter(permits=2) as (adapter, _):
        beside = f"{p99(2):.2g} ms at rest"
        loaded = median(p99_under_load() for _ in range(3))
    yield ceiling("`/health` p99, two largest jobs moving", loaded, 25, "ms", beside)


def _keep_asking(url, route, seconds):
    """32 connections, each of which asks again the moment it has its answer."""
    end = time.monotonic() + seconds

    def loop(_):
        with Client(url) as client:
            while time.monotonic() < end:
                client.get(route).read()

    with ThreadPoolExecutor(32) as pool:
        list(pool.map(loop, range(32)))


def monitors(rig):
    name = f"{rig.result('large', 99 * MIB)}-0.pdf"

    def job():
        return wall_for(convert, adapter.url, name, 50 * MIB)

    with ProcessPoolExecutor(2) as pool, rig.adapter() as (adapter, _):
        alone = median(job() for _ in range(5))
        for route in ("/health", "/metrics"):
            crowds = [pool.submit(_keep_asking, adapter.url, route, 8) for _ in range(2)]
            time.sleep(1)
            times = [job()]
            while len(times) < 5 and not crowds[0].done():
                times.append(job())
            for each in crowds:
                each.result()
            yield ratio(
                f"The largest job while 64 clients loop on `{route}`",
                median(times),
                alone,
                "alone",
                3,
            )


def stop(rig):
    name = f"{rig.result('small', SMALL)}-held.pdf"
    with rig.adapter() as (adapter, _), ExitStack() as stack:
        clients = [stack.enter_context(Client(adapter.url)) for _ in range(4000)]
        task = clients[0].submit(name, SMALL)
        for client in clients:
            client.ask_for_status(task)
        eventually(lambda: cpu_for(adapter.process, time.sleep, 0.1) < 0.01)  # all are parked
        seconds = wall_for(adapter.stop)
        assert adapter.folders == []
    yield ceiling("SIGTERM to exit, with 4,000 polls waiting", seconds, 8, "s")


def crowd(rig):
    name = f"{rig.result('small', SMALL)}-held.pdf"
    parked_cpu = []

    def serve(jobs, while_parked=lambda: None):
        with ExitStack() as stack:
            clients = [stack.enter_context(Client(adapter.url)) for _ in range(10 * jobs)]
            tasks = [client.submit(name, SMALL) for client in clients[:jobs]]
            for client, task in zip(clients, tasks * 10, strict=True):
                client.ask_for_status(task)
            eventually(lambda: cpu_for(adapter.process, time.sleep, 0.1) < 0.01)  # all are parked
            while_parked()
            with Client(docling.url) as client:
                client.get("/release").read()
            for client in clients:
                client.expect_success()
            for client, task in zip(clients, tasks, strict=False):
                client.discard(client.get(f"/v1/result/{task}"))
        eventually(lambda: cpu_for(adapter.process, time.sleep, 0) < 0.001)  # all are closed

    def watch():
        # Trio's spare threads end themselves after 10 s, which is no cost of the waiting.
        eventually(lambda: psutil.Process(adapter.process.pid).num_threads() == 1)
        parked_cpu.extend(cpu_for(adapter.process, time.sleep, 1.9) for _ in range(3))

    limits = {"max_file_size": MIB, "adapter_max_result_bytes": MIB, "adapter_max_jobs": 200}
    with rig.adapter(permits=200, **limits) as (adapter, docling):
        rounds = [[cpu_for(adapter.process, serve, n) / n for n in (20, 200)] for _ in range(3)]
        serve(200, watch)
    few, many = (1000 * median(costs) for costs in zip(*rounds, strict=True))
    yield ratio("CPU per job, 200 jobs with 2,000 polls", many, few, "at 20 jobs", 1.5, "ms")
    yield ceiling("CPU in 2 s while they wait", 1000 * median(parked_cpu), 0, "ms")


def local(rig):
    suffixes = [".docx", ".pptx", ".xlsx"]
    files = [documents.write(rig.folder / f"office-{n}{suffixes[n % 3]}") for n in range(10)]

    def directly():
        for file in files:
            real_docling(Upload(file.name, file.read_bytes(), [], {}))

    def from_a_kept_connection():
        for file in files:
            adapter.convert(file.read_bytes(), file.name)

    with Adapter(rig.folder) as adapter:
        rounds = [(wall_for(directly), wall_for(from_a_kept_connection)) for _ in range(8)]
    direct, kept = map(median, zip(*rounds[1:], strict=True))
    yield ratio("Ten Office files through `local`", kept, direct, "direct", 1.5)


def rate(rig):
    name = f"{rig.result('small', SMALL)}-0.pdf"
    settings = {"adapter_upstream_kind": "docling-serve", "adapter_max_jobs": 32}

    def per_second():
        counts = pool.map(lambda _: _keep_converting(adapter.url, name, SMALL, 6), range(32))
        return sum(counts) / 6

    with rig.adapter(permits=32, **settings) as (adapter, _), ThreadPoolExecutor(32) as pool:
        figure = per_second()
    yield "100 KiB documents a second, instant docling-serve", f"{figure:.0f}", "", None, None


ALL = [cpu, memory, queue, latency, health, monitors, stop, crowd, local, rate]
