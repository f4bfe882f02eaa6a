import pytest

from tests.peers import lightrag


@pytest.fixture(scope="session")
def index(tmp_path_factory):
    """What LightRAG makes of a bundle."""
    with lightrag.both_ir_builders(tmp_path_factory.mktemp("lightrag")) as index:
        yield index
