"""`serve`: run the service."""

import sys
from typing import Any

import trio

from trio_adapter import logs, service, tuning
from trio_adapter.causes.errors import SetupError
from trio_adapter.settings import LogFormat, Logging, PatientSettings, Settings

PATIENCE = (
    "adapter_upstream_max_attempts",
    "adapter_admission_wait_seconds",
    "adapter_abandon_after_seconds",
    "adapter_outage_wait_seconds",
)


def run(is_patient: bool) -> None:
    log_settings = Logging.load()
    logs.configure(log_settings)
    try:
        settings = (PatientSettings if is_patient else Settings).load()
        if is_patient:
            _warn_of_lost_patience(settings)
        tuning.reuse_freed_chunks()
        tuning.collect_garbage_less_often()
        trio.run(service.serve, settings)
    except SetupError as error:
        if log_settings.adapter_log_format is LogFormat.TEXT:
            raise
        logs.log.critical("%s", error)
        sys.exit(1)


def _warn_of_lost_patience(settings: Settings) -> None:
    """A variable wins over the flag, and Atlas's own compose file sets the attempts to 3."""
    for name in PATIENCE:
        # An empty value means unset, and an argument wins over the environment.
        unset: dict[str, Any] = {name: "", "adapter_port": 0}  # or its warning would be repeated
        given, patient = getattr(settings, name), getattr(PatientSettings(**unset), name)
        if given < patient:
            line = "DOCLING_%s=%g gives less than --patient would (%g). Unset it to get that"
            logs.log.warning(line, name.upper(), given, patient)
