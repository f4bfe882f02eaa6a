"""`serve`: run the service."""

import sys

import trio

from trio_adapter import logs, service, tuning
from trio_adapter.causes.errors import SetupError
from trio_adapter.patience import shortfalls
from trio_adapter.settings import LogFormat, Logging, Settings


def run(is_patient_with_all: bool) -> None:
    log_settings = Logging.load()
    logs.configure(log_settings)
    try:
        settings = Settings.load()
        for sentence in shortfalls(settings):
            logs.log.warning("%s", sentence)
        tuning.reuse_freed_chunks()
        tuning.collect_garbage_less_often()
        trio.run(service.serve, settings, is_patient_with_all)
    except SetupError as error:
        if log_settings.adapter_log_format is LogFormat.TEXT:
            raise
        logs.log.critical("%s", error)
        sys.exit(1)
