"""`serve`: run the service."""

import sys

import trio

from trio_adapter import logs, service, tuning
from trio_adapter.errors import SetupError
from trio_adapter.settings import LogFormat, Logging, PatientSettings, Settings


def run(is_patient: bool) -> None:
    log_settings = Logging.load()
    logs.configure(log_settings)
    try:
        settings = (PatientSettings if is_patient else Settings).load()
        tuning.reuse_freed_chunks()
        tuning.collect_garbage_less_often()
        trio.run(service.serve, settings)
    except SetupError as error:
        if log_settings.adapter_log_format is LogFormat.TEXT:
            raise
        logs.log.critical("%s", error)
        sys.exit(1)
