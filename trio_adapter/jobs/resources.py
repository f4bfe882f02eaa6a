"""What all jobs draw on."""

from dataclasses import dataclass

from trio_adapter.jobs.cleanup import Cleanup
from trio_adapter.jobs.recent_warnings import RecentWarnings
from trio_adapter.jobs.registry import Registry
from trio_adapter.jobs.slots import Slots
from trio_adapter.jobs.steps import Steps
from trio_adapter.settings import Settings
from trio_adapter.spool.folders import Spool
from trio_adapter.state import ServiceState


@dataclass(frozen=True)
class Resources:
    settings: Settings
    state: ServiceState
    spool: Spool
    steps: Steps
    slots: Slots
    registry: Registry
    warnings: RecentWarnings
    cleanup: Cleanup
