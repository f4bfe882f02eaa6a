import os
import signal
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from tests.peers import roads
from tests.peers.adapter import Adapter
from tests.peers.docling import Atlas, DoclingServe
from trio_adapter.tuning import collect_garbage_less_often

for name in [name for name in os.environ if name.upper().startswith("DOCLING_")]:
    del os.environ[name]

# nohup and a shell's background jobs ignore these, and so would every program that a test starts.
# A handler is not inherited, so with one this process alone goes on ignoring them.
for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
    if signal.getsignal(number) is signal.SIG_IGN:
        signal.signal(number, lambda *_: None)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_finish():
    """Docling and the other libraries are loaded by now. Walking them again only costs time."""
    collect_garbage_less_often()


@pytest.fixture
def atlas():
    with Atlas() as server:
        yield server
        server.gate.set()


@pytest.fixture
def docling_serve():
    with DoclingServe() as server:
        yield server
        server.gate.set()


@pytest.fixture
def start(tmp_path):
    """Starts adapters. After any test, each must stop cleanly and must have told no secret."""
    started = []
    with ExitStack() as stack:

        def start(upstream=None, **settings):
            given = (upstream.settings if upstream else {}) | settings
            started.append(stack.enter_context(Adapter(tmp_path, **given)))
            return started[-1]

        yield start
        for adapter in started:
            if adapter.process.returncode is None:  # else the test has ended it and looked
                assert adapter.stop() == 0
                assert not list(adapter.spool.glob("job-*"))
            for forbidden in ("SECRET", "Traceback", "unexpected", "crashed", "ignored"):
                assert forbidden not in adapter.log


@pytest.fixture
def adapter(start, atlas):
    """Default settings, in front of the Atlas stand-in."""
    return start(atlas)


@pytest.fixture(scope="session")
def local(tmp_path_factory):
    with roads.open_local(tmp_path_factory.mktemp("local")) as road:
        yield road


@pytest.fixture(scope="session")
def stock(tmp_path_factory):
    with roads.open_stock(tmp_path_factory.mktemp("stock")) as road:
        yield road


@pytest.fixture(scope="session")
def both(local, stock):
    return roads.Both(local, stock)


@pytest.fixture
def need():
    """Skips a test whose tool this machine lacks. CI must run it, so there it fails."""

    def need(available, what):
        if not available:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")

    return need
