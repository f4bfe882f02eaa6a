"""The installed command, run as a process, and a plain client for it."""

import http.client
import os
import re
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import psutil

from trio_adapter.units import MIB

COMMAND = str(Path(sys.executable).with_name("docling-lightrag-adapter"))
SUBMIT = "/v1/convert/file/async"

PATIENCE = 120  # seconds. It only keeps a failing test from hanging, and measures nothing.

# These make up what no log line and no answer may contain.
TOKEN = "SECRET-token"
NAME = "SECRET-name.pdf"
CONTENT = b"SECRET-content"


def environment(**settings):
    """`max_file_size=1` sets DOCLING_MAX_FILE_SIZE. Upper-case names pass as they are."""
    named = {k if k.isupper() else f"DOCLING_{k.upper()}": str(v) for k, v in settings.items()}
    return {k: v for k, v in os.environ.items() if not k.startswith("DOCLING_")} | named


def run(*arguments, cwd=None, **settings):
    return subprocess.run(
        [COMMAND, *map(str, arguments)],
        env=environment(**{"adapter_port": 0} | settings),  # never a real adapter on this machine
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )


def eventually(condition, seconds=PATIENCE):
    give_up = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up, "the condition never came true"
        time.sleep(0.01)
    return value


def signal_until_gone(process, number):
    """So that one of the signals meets each stage of the exit. Returns the exit status."""
    give_up = time.monotonic() + PATIENCE
    while process.poll() is None and time.monotonic() < give_up:
        process.send_signal(number)
        time.sleep(0.001)
    return process.returncode


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Adapter:
    def __init__(self, folder, command=(COMMAND, "serve"), patient=False, stdin=None, **settings):
        command = [*command, "--patient"] if patient else command
        self.settings = {"adapter_spool_root": folder / "spool", "adapter_port": 0} | settings
        self.spool = Path(self.settings["adapter_spool_root"])
        self._log = folder / f"adapter-{time.monotonic_ns()}.log"
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                command,
                env=environment(**self.settings),
                stdin=stdin,
                stdout=log,
                stderr=log,
                cwd=folder,
            )
        try:
            eventually(lambda: "listening on" in self.log or self.process.poll() is not None)
            assert self.process.poll() is None, self.log
        except BaseException:
            self.process.kill()
            self.process.wait()
            raise
        self.port = int(re.search(r"listening on \S+:(\d+)", self.log)[1])
        self.host = self.settings.get("adapter_host", "127.0.0.1")
        self.url = f"http://{self.host}:{self.port}"
        self.http = httpx.Client(base_url=self.url, timeout=PATIENCE, trust_env=False, verify=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.process.terminate()
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self.http.close()

    def hand_over(self):
        self.process.send_signal(signal.SIGQUIT)
        eventually(lambda: "handing over" in self.log)

    @property
    def log(self):
        return self._log.read_text()

    @property
    def folders(self):
        return list(self.spool.iterdir())

    @property
    def workers(self):
        return psutil.Process(self.process.pid).children()

    def memory(self, field="VmHWM"):
        """Bytes: the peak by default, or "VmRSS" for the present."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(rf"{field}:\s+(\d+)", status)[1]) * 1024

    def metric(self, name):
        text = self.http.get("/metrics").text
        return float(re.search(rf"^docling_adapter_{re.escape(name)} (.+)$", text, re.M)[1])

    def wait_for_metric(self, name, value):
        eventually(lambda: self.metric(name) == value)

    def wait_until_empty(self):
        self.wait_for_metric("slots_taken", 0)
        assert self.folders == []

    def post(self, content=CONTENT, name=NAME, **fields):
        return self.http.post(SUBMIT, data=fields, files={"files": (name, content)})

    def submit(self, *document, **fields):
        return self.post(*document, **fields).raise_for_status().json()["task_id"]

    def status(self, task, wait):
        return self.http.get(f"/v1/status/poll/{task}?wait={wait}").raise_for_status().json()

    def poll(self, task):
        """The status once the task has succeeded or failed, however slow the machine is."""
        while (status := self.status(task, wait=60))["task_status"] in {"pending", "started"}:
            pass
        return status

    def ready(self, *document, **fields):
        task = self.submit(*document, **fields)
        status = self.poll(task)
        assert status["task_status"] == "success", status
        return task

    def convert(self, *document, **fields):
        task = self.ready(*document, **fields)
        return self.http.get(f"/v1/result/{task}").raise_for_status().content

    def failure(self, *document, **fields):
        return self.poll(self.submit(*document, **fields))["error_message"]

    def connect(self, data=b""):
        connection = socket.create_connection((self.host, self.port), timeout=PATIENCE)
        connection.sendall(data)
        return connection


def form(content=CONTENT):
    head = f'--cut\r\nContent-Disposition: form-data; name="files"; filename="{NAME}"\r\n\r\n'
    return head.encode() + content + b"\r\n--cut--\r\n"


def head(method, path, *headers):
    return "\r\n".join([f"{method} {path} HTTP/1.1", "Host: adapter", *headers, "", ""]).encode()


def submit_head(length, *headers):
    framing = "Transfer-Encoding: chunked" if length is None else f"Content-Length: {length}"
    return head(
        "POST", SUBMIT, "Content-Type: multipart/form-data; boundary=cut", framing, *headers
    )


def answer_on(connection):
    answer = http.client.HTTPResponse(connection)
    answer.begin()
    return answer


def read_to_end(connection):
    """All that arrives until the adapter closes or resets the connection."""
    received = bytearray()
    with connection:
        try:
            while data := connection.recv(MIB):
                received += data
        except ConnectionResetError:
            pass
    return bytes(received)
