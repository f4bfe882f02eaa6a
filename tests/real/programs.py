"""Runs another program for the length of a `with` block."""

import os
import signal
import subprocess
from contextlib import contextmanager, suppress

import httpx

from tests import ROOT
from tests.peers.adapter import eventually

PEERS = ROOT / "build/peers"


@contextmanager
def running(command, log, **variables):
    with log.open("wb") as output:
        process = subprocess.Popen(
            [str(word) for word in command],
            env=os.environ | {name: str(value) for name, value in variables.items()},
            cwd=log.parent,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def wait_for_url(url):
    def answers():
        with suppress(httpx.TransportError):
            return httpx.get(url, trust_env=False).is_success

    eventually(answers, seconds=170)
