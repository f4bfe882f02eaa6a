import pytest

from tests.commands.load.stand_in import KEY, StandIn
from tests.commands.load.user import User


@pytest.fixture
def lightrag():
    with StandIn() as server:
        yield server


@pytest.fixture
def user(lightrag, tmp_path, monkeypatch):
    monkeypatch.setattr("trio_adapter.commands.load.lightrag.PAUSE_SECONDS", 0.002)
    monkeypatch.setattr("trio_adapter.commands.load.window.FIRST_PAUSE", 0.001)
    monkeypatch.setattr("trio_adapter.commands.load.window.LONGEST_PAUSE", 0.004)
    return User(tmp_path, monkeypatch, lightrag.url, lightrag.url, KEY)
