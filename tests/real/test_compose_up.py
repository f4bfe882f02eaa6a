"""`docker compose up`, and what an upgrade, a restart or a crash in mid-batch costs LightRAG."""

import json
import os
import re
import signal
import subprocess
import time
from contextlib import contextmanager

import httpx
import pytest

from tests import ROOT
from tests.peers.adapter import MIB, TOKEN, eventually, run
from tests.real import misread
from tests.real.batch import Batch
from tests.real.compose_stack import ADAPTER, Stack, copy_project
from tests.real.engine import open_engine

pytestmark = [pytest.mark.compose, pytest.mark.timeout(1800)]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compose")
    with open_engine(folder, copy_project(folder / "project")) as engine:
        stack = Stack(engine, folder / "project")
        try:
            yield stack
        finally:
            (folder / "stack.log").write_text(stack.compose("logs", "--timestamps"))
            # Podman's storage is the run's own, and goes whole.
            images = ["--rmi", "local"] if engine.command == "docker" else []
            stack.compose("down", "--volumes", "--timeout", "0", *images)


@pytest.fixture(scope="module", params=["1.5.4", "1.5.7"])
def stack(project, request):
    project.configure(request.param)
    project.compose("up", "--detach", "--wait", "--no-recreate")
    with project.lightrag() as http:
        assert request.param in http.get("/health").json()["core_version"]
    yield project
    [container] = project.containers("lightrag")
    volumes = [mount["Name"] for mount in project.inspect("lightrag")["Mounts"] if "Name" in mount]
    project.engine("kill", container)
    project.engine("rm", "--force", container)
    project.engine("volume", "rm", *volumes)


def nothing_is_lost(batch):
    assert batch.is_being_parsed(), "the batch was over too soon to show anything"
    batch.finish()
    print(f"\n{len(batch.sentences)} documents, {len(batch.failures())} parse failures")
    assert batch.failures() == []
    assert set(batch.states()) == {"processed"}
    assert batch.missing() == []


@contextmanager
def changed_source(stack, file, line):
    """A new release, which has one more line. Afterwards the source is as it was."""
    path = stack.folder / "trio_adapter" / file
    source = path.read_text()
    path.write_text(f"{source}\n{line}\n")
    try:
        yield
    finally:
        path.write_text(source)


def upgrade(stack, **variables):
    return stack.engine.run(*stack.upgrade(**variables), cwd=stack.folder)


@contextmanager
def upgrading(stack, until):
    """The script's process, from the moment at which it has said those words."""
    with subprocess.Popen(
        stack.upgrade(),
        env=stack.engine.environment,
        cwd=stack.folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as script:
        said = ""
        while until not in said:
            line = script.stderr.readline()
            assert line, said
            said += line
        yield script


def is_up_to_date(stack):
    """Whether the one adapter has the image and the settings that the next `up` would give it."""
    adapter = stack.inspect(ADAPTER)
    [image] = json.loads(stack.engine("image", "inspect", adapter["Config"]["Image"]))
    settings = stack.compose("config", "--hash", ADAPTER).split()[-1]
    has_settings = adapter["Config"]["Labels"]["com.docker.compose.config-hash"] == settings
    return has_settings and adapter["Image"] == image["Id"]


@contextmanager
def following(stack, service):
    """The container's whole log, which outlives the container."""
    [container] = stack.containers(service)
    log = stack.folder / f"{container}.log"
    with log.open("w") as file:
        command = [stack.engine.command, "logs", "--follow", container]
        reader = subprocess.Popen(command, env=stack.engine.environment, stdout=file, stderr=file)
    try:
        yield log
    finally:
        reader.kill()
        reader.wait()


def test_a_loaded_folder_is_indexed_as_a_reader_sees_it(stack, tmp_path):
    for name, content in misread.files().items():
        (tmp_path / name).write_bytes(content)

    # The manual's command.
    run_as = [f"--user={os.getuid()}", f"--volume={tmp_path}:/documents:ro"]
    for _ in range(2):  # the second run has only the volume's records to go by
        report = stack.compose("run", "--rm", "--build", *run_as, "load", "--json", ".")
        files = json.loads(report[report.index('{"files"') :])["files"]
        assert [(file["outcome"], file["warnings"]) for file in files] == [("indexed", [])] * 2
    for seen in misread.SEEN:
        assert seen in stack.chunks()


def test_an_upgrade_loses_nothing(stack):
    batch, release = Batch(stack, "upgrade"), f"RELEASE = {time.time_ns()}"
    with (
        following(stack, ADAPTER) as old_log,
        changed_source(stack, "__init__.py", release),
        upgrading(stack, until="trying the new adapter") as script,
    ):
        # Otherwise the old adapter might happen to have no document when it is told to hand over.
        stack.hold.touch()
        try:
            eventually(lambda: "handing over" in old_log.read_text() or script.poll(), 600)
        finally:
            stack.hold.unlink()
        said = script.stderr.read()
    assert script.returncode == 0, said
    _, _, after_the_signal = old_log.read_text().partition("handing over")
    assert "delivered" in after_the_signal, "no document was in flight"
    nothing_is_lost(batch)

    assert stack.python_in(ADAPTER, "import trio_adapter as a; print(a.RELEASE)") in release
    assert is_up_to_date(stack)


def test_a_restart_of_docling_loses_nothing(stack):
    batch = Batch(stack, "outage")
    earlier = len(stack.log(ADAPTER))
    stack.compose("restart", "--no-deps", "--timeout", "0", "docling-serve")
    eventually(lambda: time.sleep(1) or "Docling is back" in stack.log(ADAPTER)[earlier:], 300)
    nothing_is_lost(batch)


def test_a_crash_of_lightrag_loses_nothing(stack):
    batch = Batch(stack, "crash")
    [container] = stack.containers("lightrag")
    stack.engine("kill", container)
    stack.engine("start", container)
    batch.resume()
    batch.wait_until(lambda states: "parsing" in states)
    nothing_is_lost(batch)


PROBE = """
import glob, json, os, urllib.error, urllib.request

def status(url, **headers):
    try:
        return urllib.request.urlopen(urllib.request.Request(url, headers=headers)).status
    except urllib.error.HTTPError as error:
        return error.code

files = glob.glob("/proc/[0-9]*/environ") + glob.glob("/proc/[0-9]*/cmdline")
print(json.dumps({
    "secrets": [open(file).read() for file in files if f"/{os.getpid()}/" not in file],
    "adapter": status("http://docling-lightrag-adapter:8000/health"),
    "docling": [
        status("http://docling-serve:5001/v1/status/poll/none", **{"X-Api-Key": key})
        for key in ["", os.environ.get("DOCLING_API_TOKEN") or os.environ["LIGHTRAG_API_KEY"]]
    ],
}))
"""


def test_lightrag_holds_no_token_and_docling_refuses_it(stack):
    lightrag, adapter = (json.loads(stack.python_in(name, PROBE)) for name in ("lightrag", ADAPTER))
    assert TOKEN not in str(lightrag["secrets"]) + json.dumps(stack.inspect("lightrag"))
    assert (lightrag["adapter"], lightrag["docling"]) == (200, [401, 401])
    # The same probe finds the token where it is, and Docling then looks for the task.
    assert TOKEN in str(adapter["secrets"])
    assert adapter["docling"] == [401, 404]


def test_lightrag_has_its_key_origins_and_size_limit_from_dotenv(stack):
    with stack.lightrag() as http:
        for path in ("/documents/status_counts", "/api/tags"):
            assert http.get(path).status_code == 200
            assert httpx.get(http.base_url.join(path), trust_env=False).status_code in (401, 403)
        foreign = http.get("/health", headers={"Origin": "https://elsewhere.example"})
        assert "access-control-allow-origin" not in foreign.headers
        large = {"file": ("large.md", b"x" * (50 * MIB + 1))}
        assert http.post("/documents/upload", files=large).status_code == 413


# What does not depend on LightRAG's version runs with the quicker one alone.
with_one_lightrag = pytest.mark.parametrize("stack", ["1.5.7"], indirect=True, scope="module")

# It listens, so LightRAG would send it documents, and answers every request with an error.
NEVER_HEALTHY = """
import http.server, sys
if "serve" in sys.argv:
    http.server.HTTPServer(("0.0.0.0", 8000), http.server.BaseHTTPRequestHandler).serve_forever()
"""


@with_one_lightrag
def test_the_manuals_repair_finds_lightrags_volumes(stack):
    with stack.lightrag() as http:
        http.post("/documents/upload", files={"file": ("ship.md", b"Kittiwake01 is a ship.")})
        entities = eventually(lambda: time.sleep(1) or http.get("/graph/label/list").json())
        eventually(lambda: not http.get("/documents/pipeline_status").json()["busy"])
    page = (ROOT / "docs/deploying.md").read_text()
    [repair] = re.findall(r"^docker compose (.*kg_integrity_repair.*)", page, re.MULTILINE)
    stack.compose("stop", "lightrag")
    said = stack.compose(*repair.split())
    stack.compose("up", "--detach", "--wait", "--no-recreate")
    assert f"Graph: {len(entities)} entities" in said


@with_one_lightrag
def test_an_upgrade_that_fails_leaves_the_old_adapter_serving(stack):
    batch, old = Batch(stack, "failing", size=40), stack.containers(ADAPTER)
    for fault in (NEVER_HEALTHY, "raise SystemExit(3)"):
        with changed_source(stack, "__init__.py", fault):
            result = upgrade(stack, UPGRADE_HEALTH_SECONDS=12)
        assert result.returncode == 1
        assert "did not become healthy\nupgrade: the old adapter is still serving" in result.stderr
    result = upgrade(stack, DOCLING_API_TOKEN="mistyped")
    assert result.returncode == 1
    assert "did not pass `doctor`" in result.stderr
    nothing_is_lost(batch)
    assert stack.containers(ADAPTER) == old
    assert is_up_to_date(stack)


@with_one_lightrag
def test_an_interrupted_upgrade_is_finished_by_the_next(stack):
    batch = Batch(stack, "interrupted", size=40)
    with upgrading(stack, until="finishing its documents") as first:
        first.send_signal(signal.SIGTERM)
        assert "run this again" in first.stderr.read()
    left = stack.containers(ADAPTER)
    assert len(left) == 2
    result = upgrade(stack)
    assert result.returncode == 0, result.stderr
    [new] = stack.containers(ADAPTER)
    assert new not in left
    nothing_is_lost(batch)


@with_one_lightrag
@pytest.mark.parametrize("end", ["stop", "kill"])
def test_without_a_hand_over_documents_fail_as_the_docs_say_and_are_recovered(stack, end):
    """This also shows that the other tests' count of failures can be other than 0."""
    batch, [container] = Batch(stack, end, size=12), stack.containers(ADAPTER)
    stack.engine(end, container)
    stack.engine("start", container)
    batch.finish()
    print("\n".join(batch.failures()))
    assert len(batch.failures()) == batch.states().count("failed") == len(batch.missing()) > 0
    page = (ROOT / "docs/lightrag.md").read_text()
    for message in batch.failures():
        assert re.sub("[0-9a-f]{32}", "ID", message).partition("payload=")[0] in page

    stack.compose("up", "--detach", "--wait", "--no-recreate")
    batch.resume()
    batch.finish(ends=["processed"])
    assert batch.missing() == []


@contextmanager
def two_adapters(stack):
    """The manual's one line. An upgrade applies it, and afterwards takes it back."""
    file = stack.folder / ".env"
    before = file.read_text()
    file.write_text(before + "DOCLING_ADAPTER_SCALE=2\n")
    file.write_text(file.read_text() + run("compose-env", "--env-file", file).stdout)
    try:
        yield upgraded(stack)
    finally:
        file.write_text(before)
    assert len(upgraded(stack)) == 1


def upgraded(stack):
    """The adapters after an upgrade, which must have replaced them all."""
    old, result = stack.containers(ADAPTER), upgrade(stack)
    assert result.returncode == 0, result.stderr
    new = stack.containers(ADAPTER)
    assert set(old).isdisjoint(new)
    return new


def documents_in_flight(stack, container):
    log = stack.engine.run(stack.engine.command, "logs", container).stderr
    return log.count(" accepted\n") - log.count(" delivered\n")


def test_of_two_adapters_one_may_crash_and_fails_only_its_own_documents(stack):
    def every_parser_is_held():
        before = stack.log(ADAPTER).count("task ")
        time.sleep(5)
        held = {each: documents_in_flight(stack, each) for each in adapters}
        is_full = sum(held.values()) == batch.states().count("parsing") > 0
        return is_full and stack.log(ADAPTER).count("task ") == before and held

    with two_adapters(stack) as pair:
        adapters = upgraded(stack)
        assert len(pair) == len(adapters) == 2
        batch = Batch(stack, "replicas", size=24)
        stack.hold.touch()
        try:
            held = eventually(every_parser_is_held)
            assert batch.states().count("pending") > 5, "too few were queued to show anything"
            victim = max(held, key=held.get)
            stack.engine("kill", "--signal", "KILL", victim)
        finally:
            stack.hold.unlink()
        batch.finish()
        print(f"\n24 documents, {held[victim]} in flight, {len(batch.failures())} parse failures")
        assert len(batch.failures()) == held[victim] > 0
        batch.resume()
        batch.finish(ends=["processed"])
        assert batch.missing() == []
