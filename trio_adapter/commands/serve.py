"""`serve`: run the service."""

import trio

from trio_adapter import logs, service, tuning
from trio_adapter.settings import Settings


def run() -> None:
    settings = Settings.load()
    logs.configure()
    tuning.reuse_freed_chunks()
    trio.run(service.serve, settings)
