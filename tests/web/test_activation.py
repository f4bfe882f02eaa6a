"""A supervisor holds the listening socket, so that a restart refuses nobody."""

import os
import re
import shutil
import signal
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests import ROOT, documents
from tests.peers import lightrag
from tests.peers.adapter import COMMAND, PATIENCE, environment, eventually, free_port, head
from tests.peers.docling import SMALL_BUNDLE
from tests.real.programs import running
from tests.web.test_hand_over import SUBMISSION, collect, task_of

# Moves its input to where the convention wants the socket.
ON_ITS_INPUT = ["sh", "-c", 'LISTEN_PID=$$ LISTEN_FDS=1 exec "$0" serve 3<&0 </dev/null', COMMAND]
# systemd-socket-activate becomes its command, so a loop must hold the socket and start it again.
RESTARTING = """while :; do sh -c 'LISTEN_PID=$$ exec "$0" serve --patient' "$0"; done"""


@pytest.fixture
def held():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener


def submit_to(listener):
    connection = socket.create_connection(listener.getsockname(), timeout=PATIENCE)
    connection.sendall(SUBMISSION)
    return connection


def sockets_of(process):
    """A worker that is loading opens and closes files meanwhile."""
    found = set()
    for link in Path(f"/proc/{process.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            found.add(str(link.readlink()))
    return found


def name_of(listener):
    return f"socket:[{os.fstat(listener.fileno()).st_ino}]"


def test_a_hand_over_leaves_the_queue_to_the_successor(start, atlas, held):
    old = start(atlas, command=ON_ITS_INPUT, stdin=held)
    assert old.port == held.getsockname()[1]
    atlas.gate.clear()
    task = task_of(in_hand := submit_to(held))
    old.hand_over()
    waiting = submit_to(held)  # a filter on the socket would drop this
    atlas.gate.set()
    assert collect(in_hand, task) == SMALL_BUNDLE
    assert old.process.wait(PATIENCE) == 0
    assert old.log.count("accepted") == 1
    start(atlas, command=ON_ITS_INPUT, stdin=held)
    assert collect(waiting, task_of(waiting)) == SMALL_BUNDLE


def test_a_stop_refuses_no_newcomer(start, atlas, held):
    old = start(atlas, command=ON_ITS_INPUT, stdin=held)
    task = old.ready()
    [result] = old.spool.glob("*/result.zip")
    result.unlink()
    os.mkfifo(result)  # reading it hangs, which makes the stop take seconds
    with old.connect(head("GET", f"/v1/result/{task}")):
        old.wait_for_metric('jobs{phase="downloading"}', 1)
        old.process.terminate()
        eventually(lambda: "ended: Cancelled" in old.log)
        waiting = submit_to(held)
        assert old.process.wait(PATIENCE) == 0
    start(atlas, command=ON_ITS_INPUT, stdin=held)
    assert collect(waiting, task_of(waiting)) == SMALL_BUNDLE


def test_a_worker_does_not_inherit_the_socket(start, held):
    adapter = start(command=ON_ITS_INPUT, stdin=held)
    [worker] = eventually(lambda: adapter.workers)
    assert name_of(held) in sockets_of(adapter.process) - sockets_of(worker)


def test_variables_that_were_meant_for_another_process_are_ignored(start, atlas):
    assert start(atlas, LISTEN_PID=os.getpid(), LISTEN_FDS=1).convert() == SMALL_BUNDLE


@pytest.mark.parametrize("kind", ["file", "not listening", "unix"])
def test_a_descriptor_that_cannot_serve_stops_start_up_with_one_line(atlas, tmp_path, kind):
    with socket.socket(socket.AF_UNIX if kind == "unix" else socket.AF_INET) as given:
        if kind == "unix":
            given.bind("")
            given.listen()
        result = subprocess.run(
            ON_ITS_INPUT,
            stdin=subprocess.DEVNULL if kind == "file" else given,
            env=environment(**atlas.settings, adapter_spool_root=tmp_path),
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "LISTEN_FDS: descriptor 3 is no listening TCP socket" in result.stderr


@pytest.mark.parametrize("version", lightrag.VERSIONS)
def test_a_crash_costs_lightrag_only_the_documents_in_flight(atlas, tmp_path, need, version):
    need(shutil.which("systemd-socket-activate"), "systemd-socket-activate")
    address, log = f"127.0.0.1:{free_port()}", tmp_path / "adapter.log"
    settings = environment(**atlas.settings, adapter_spool_root=tmp_path / "spool")
    command = ["systemd-socket-activate", f"--listen={address}"]
    command += [f"--setenv={name}" for name in settings if name.startswith("DOCLING_")]

    def crash_at_the_fifth(upload):
        if len(atlas.uploads) == 5:
            eventually(lambda: log.read_text().count("accepted") == 6)
            [adapter] = psutil.Process(supervisor.pid).children()
            adapter.send_signal(signal.SIGKILL)
        return SMALL_BUNDLE

    atlas.convert = crash_at_the_fifth
    with running([*command, "sh", "-c", RESTARTING, COMMAND], log, **settings) as supervisor:
        eventually(lambda: f"Listening on {address}" in log.read_text())
        files = [documents.write(tmp_path / "a.md")] * 16
        results = lightrag.parse(f"http://{address}", files, parallel=2, version=version)
    assert sum(result["error"] is not None for result in results) == 2
    assert log.read_text().count("listening on") == 2


def test_systemd_accepts_the_units_and_finds_the_service_confined(tmp_path, need):
    need(shutil.which("systemd-analyze"), "systemd-analyze")
    for unit in (ROOT / "systemd").iterdir():
        text = re.sub(r"(?m)^ExecStart=\S+", f"ExecStart={COMMAND}", unit.read_text())
        (tmp_path / unit.name).write_text(text)
    service, address = sorted(tmp_path.iterdir())

    def analyze(*arguments):
        return subprocess.run(["systemd-analyze", *arguments], capture_output=True, text=True)

    verified = analyze("verify", service, address)
    # A setting that it does not know is only a warning.
    assert (verified.returncode, "docling-lightrag-adapter" in verified.stderr) == (0, False)
    exposure = analyze("security", "--offline=true", "--threshold=20", service)
    assert exposure.returncode == 0, exposure.stdout
