from contextlib import ExitStack

import pytest

from tests.peers import lightrag


@pytest.fixture(scope="session")
def index(tmp_path_factory):
    """What the IR builders of both versions make of a bundle. They must agree."""
    folder = tmp_path_factory.mktemp("lightrag")
    with ExitStack() as stack:
        builders = [stack.enter_context(lightrag.ir_builder(v, folder)) for v in lightrag.VERSIONS]

        def index(bundle):
            older, newer = (build(bundle) for build in builders)
            assert older == newer
            return newer

        yield index
