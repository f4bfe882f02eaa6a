"""`serve`: run the service."""

import trio

from trio_adapter import logs, service
from trio_adapter.settings import Settings


def run() -> None:
    settings = Settings.load()
    logs.configure()
    trio.run(service.serve, settings)
