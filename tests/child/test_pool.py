"""The workers' lives. They are real processes, with a scripted reader in place of Docling."""

import os
import signal
import sys
from contextlib import asynccontextmanager
from itertools import pairwise
from types import SimpleNamespace

import pytest
import trio

from trio_adapter.causes import errors
from trio_adapter.child import memory, pool, process
from trio_adapter.child.frames import HEADER, Frame
from trio_adapter.child.memory import taken_by
from trio_adapter.settings import Settings
from trio_adapter.units import MIB
from trio_adapter.upstream.local import open_local
from trio_adapter.upstream.outages.facts import News
from trio_adapter.upstream.protocol import Setback

# A document is a Python statement. The answer is the worker's process ID, and what it wrote.
SCRIPTED = """
import os, sys, time
from trio_adapter.child import frames, inside

class Program:
    def __init__(self):
        exec(os.environ.get("AT_START", ""))

    def answer(self, request, content, bundle):
        bundle.write(b"%d " % os.getpid())
        exec(content)
        return frames.Reply([])

inside.main("__main__:Program")
"""


@pytest.fixture(autouse=True)
def scripted(monkeypatch):
    monkeypatch.setattr(process, "_LAUNCHER", SCRIPTED)


def open_pool(opener=None, **settings):
    return open_local(Settings(**settings), opener)


async def convert(local, script="", before_reading=trio.lowlevel.checkpoint):
    """Returns the worker's process ID and the rest of its answer."""
    answer = bytearray()

    async def read(offset):
        return script.encode()

    async def save(chunks):
        await before_reading()
        async for chunk in chunks:
            answer.extend(chunk)

    file = SimpleNamespace(size=len(script), read=read)
    document = SimpleNamespace(name="a.md", file=file, declines_ocr=False)
    await local.convert(SimpleNamespace(document=document, save=save, due=1e9), None)
    pid, _, rest = answer.partition(b" ")
    return int(pid), rest


async def until(condition):
    while not condition():  # noqa: ASYNC110
        await trio.sleep(0.01)


@pytest.mark.trio
@pytest.mark.parametrize("workers", [1, 2])
async def test_a_worker_that_died_idle_costs_no_attempt(workers):
    async with open_pool(concurrency=workers) as local:
        pid, _ = await convert(local)
        for delay in (0, 0.001, 0.02):
            await trio.sleep(0.05)
            os.kill(pid, signal.SIGKILL)
            await trio.sleep(delay)
            dead, (pid, _) = pid, await convert(local)
            assert pid != dead


@pytest.mark.trio
async def test_a_job_that_is_cancelled_as_it_borrows_a_worker_strands_none():
    async with open_pool() as local:
        for steps in range(6):
            await convert(local)
            await trio.sleep(0.05)
            async with trio.open_nursery() as nursery:
                nursery.start_soon(convert, local)
                for _ in range(steps):
                    await trio.lowlevel.checkpoint()
                nursery.cancel_scope.cancel()
        assert (await convert(local, "bundle.write(b'done')"))[1] == b"done"


@pytest.mark.trio
async def test_a_worker_that_exits_after_a_whole_answer_loses_none_of_it(caplog):
    script = "bundle.write(bytes(50_000)); inside.give_back_memory = lambda: os._exit(0)"
    async with open_pool() as local:
        pid, _ = await convert(local)
        _, answer = await convert(local, script, lambda: until(lambda: not taken_by(pid)))
        assert answer == bytes(50_000)
        await convert(local)
    assert "ended with status 0" in caplog.text


@pytest.mark.trio
async def test_each_way_to_fail_has_its_cause_and_the_next_document_succeeds():
    async with open_pool(adapter_local_max_memory=100 * MIB) as local:
        for script, cause, detail in [
            ("kept = b'x' * 200_000_000; time.sleep(100)", errors.OutOfMemory, "100 MiB"),
            ("bytes(2**60)", errors.OutOfMemory, "MemoryError"),
            ("raise KeyError(1) from OSError('why')", errors.CouldNotConvert, "OSError: why"),
            ("bundle.write(bytes(200_000)); 1 / 0", errors.CouldNotConvert, "division by zero"),
            ("import socket; socket.getaddrinfo('localhost', 1)", errors.CouldNotConvert, "socket"),
        ]:
            with pytest.raises(cause) as raised:
                await convert(local, script)
            assert detail in raised.value.detail
            assert (await convert(local))[1] == b""
        with pytest.raises(Setback) as raised:
            await convert(local, "bundle.write(bytes(200_000)); os._exit(3)")
        fact = raised.value.fact
        assert (fact.news, fact.cause, fact.detail[-8:]) == (
            News.LOST,
            errors.WorkerDied,
            "status 3",
        )
        assert (await convert(local))[1] == b""


@pytest.mark.trio
async def test_only_a_worker_that_stays_large_is_replaced():
    async with open_pool(adapter_local_max_memory=200 * MIB) as local:
        first, _ = await convert(local, "cycle = [b'x' * 120_000_000]; cycle.append(cycle)")
        second, _ = await convert(local, "sys.kept = b'x' * 120_000_000")
        third, _ = await convert(local)
    assert first == second != third


@pytest.mark.trio
async def test_a_worker_that_is_left_in_mid_answer_is_replaced():
    async def refuse():
        raise errors.ResultTooLarge

    async with open_pool() as local:
        first, _ = await convert(local)
        with pytest.raises(errors.ResultTooLarge):
            await convert(local, "bundle.write(bytes(200_000))", refuse)
        second, answer = await convert(local)
    assert (second != first, answer) == (True, b"")


@pytest.mark.trio
@pytest.mark.parametrize(
    ("fault", "reason", "seconds"),
    [
        ("import SECRET", "No module named 'SECRET'", 60),
        ("os._exit(4)", "status 4", 60),
        ("time.sleep(100)", "not loaded within", 0.05),
    ],
)
async def test_a_worker_that_cannot_start_fails_the_attempt(
    monkeypatch, caplog, fault, reason, seconds
):
    monkeypatch.setenv("AT_START", fault)
    monkeypatch.setattr(process, "START_SECONDS", seconds)
    monkeypatch.setattr(pool, "PATIENCE_SECONDS", 0.01)
    async with open_pool() as local:
        with pytest.raises(Setback) as raised:
            await convert(local)
    assert raised.value.fact.news is News.REFUSED
    assert reason in raised.value.fact.detail
    assert "doctor" in caplog.text
    assert reason not in caplog.text


@pytest.mark.trio
async def test_a_python_that_is_gone_fails_the_attempt(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    monkeypatch.setattr(pool, "PATIENCE_SECONDS", 0.01)
    async with open_pool() as local:
        with pytest.raises(Setback) as raised:
            await convert(local)
    assert "No such file" in raised.value.fact.detail


@pytest.mark.trio
async def test_workers_that_die_as_soon_as_they_are_ready_fail_the_attempt(monkeypatch):
    """Each says READY, and dies at the first byte of a request."""
    ready = HEADER.pack(Frame.READY, 0)
    monkeypatch.setattr(process, "_LAUNCHER", f"import os; os.write(1, {ready}); os.read(0, 1)")
    async with open_pool() as local:
        with pytest.raises(Setback) as raised:
            await convert(local)
    assert (raised.value.fact.news, "as soon as" in raised.value.fact.detail) == (
        News.REFUSED,
        True,
    )


@pytest.mark.trio
async def test_a_worker_that_is_over_the_cap_before_it_accepts_is_out_of_memory(monkeypatch):
    ready = HEADER.pack(Frame.READY, 0)
    program = f"import os, time; os.write(1, {ready}); time.sleep(100)"
    monkeypatch.setattr(process, "_LAUNCHER", program)
    async with open_pool(adapter_local_max_memory=MIB) as local:
        with pytest.raises(errors.OutOfMemory):
            await convert(local)


@pytest.mark.trio
async def test_without_docling_the_start_names_both_remedies(monkeypatch):
    monkeypatch.setitem(sys.modules, "docling", None)
    with pytest.raises(errors.SetupError, match=r"UPSTREAM_ENDPOINT.*\[local\]"):
        async with open_pool():
            pass


@pytest.mark.trio
async def test_a_job_waits_out_one_failed_start(monkeypatch, caplog):
    monkeypatch.setenv("AT_START", "os._exit(4)")
    monkeypatch.setattr(pool, "PATIENCE_SECONDS", 60)
    async with open_pool() as local:
        await until(lambda: "doctor" in caplog.text)
        monkeypatch.delenv("AT_START")
        assert (await convert(local))[1] == b""


@pytest.mark.trio
async def test_the_pauses_between_failed_starts_grow(autojump_clock):
    starts = []

    @asynccontextmanager
    async def fail(role):
        starts.append(trio.current_time())
        raise process.CannotStart
        yield

    async with open_pool(fail) as local:
        with pytest.raises(Setback):
            await convert(local)
        assert trio.current_time() == pool.PATIENCE_SECONDS
        await trio.sleep(100)
    assert [later - earlier for earlier, later in pairwise(starts)] == [1, 2, 4, 8, 16, 30, 30]


@pytest.mark.trio
async def test_by_default_the_workers_share_three_quarters_of_the_memory(monkeypatch):
    monkeypatch.setattr(memory, "allowed", lambda: 400 * MIB)
    async with open_pool(concurrency=2) as local:
        with pytest.raises(errors.OutOfMemory) as raised:
            await convert(local, "kept = b'x' * 200_000_000; time.sleep(100)")
    assert "150 MiB" in raised.value.detail


@pytest.mark.trio
async def test_a_worker_that_hangs_after_its_answer_is_replaced(monkeypatch):
    monkeypatch.setattr(process, "TIDY_SECONDS", 0.1)
    async with open_pool() as local:
        first, _ = await convert(local, "inside.give_back_memory = lambda: time.sleep(1000)")
        second, _ = await convert(local)
    assert first != second
