"""What all jobs draw on."""

from dataclasses import dataclass

from trio_adapter.jobs.cleanup import Cleanup
from trio_adapter.jobs.registry import Registry
from trio_adapter.jobs.slots import Slots
from trio_adapter.settings import Settings
from trio_adapter.spool.folders import Spool
from trio_adapter.state import ServiceState
from trio_adapter.upstream.converter import Converter


@dataclass(frozen=True)
class Resources:
    settings: Settings
    state: ServiceState
    spool: Spool
    upstream: Converter
    slots: Slots
    registry: Registry
    cleanup: Cleanup
