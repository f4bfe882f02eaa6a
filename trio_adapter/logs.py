"""Logging that cannot leak: of anything but our own lines, only the source and the type remain."""

import json
import logging
import sys
import threading
from datetime import datetime

from trio_adapter.settings import LogFormat, Logging

log = logging.getLogger("trio_adapter")


def type_of(error: BaseException) -> str:
    """All that a log may say of an exception."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return type(error).__name__


def about(
    task_id: str | None = None, cause: str | None = None, file_name: str | None = None
) -> dict[str, str | None]:
    """The `extra` of a log call, for the fields that the JSON format keeps apart."""
    return {"task_id": task_id, "cause": cause, "file_name": file_name}


def configure(settings: Logging) -> None:
    handler = logging.StreamHandler()
    as_text = logging.Formatter("%(asctime)s %(levelname)s %(message)s")
    handler.setFormatter(_AsJson() if settings.adapter_log_format is LogFormat.JSON else as_text)
    handler.addFilter(_withhold_foreign_text)
    level = logging.getLevelNamesMapping()[settings.adapter_log_level.name]
    logging.basicConfig(handlers=[handler], level=max(level, logging.WARNING), force=True)
    logging.captureWarnings(True)
    log.setLevel(level)
    sys.excepthook = lambda kind, error, traceback: log.critical("crashed: %s", type_of(error))
    sys.unraisablehook = lambda event: log.error("ignored: %s", event.exc_type.__name__)
    threading.excepthook = lambda event: log.error("thread ended: %s", event.exc_type.__name__)


class _AsJson(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created).astimezone()
        line = {
            "time": time.isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "message": record.getMessage(),
        }
        if record.name == log.name:
            line |= {key: value for key in about() if (value := getattr(record, key, None))}
        return json.dumps(line)


def _withhold_foreign_text(record: logging.LogRecord) -> bool:
    if record.name != log.name:
        error = record.exc_info and record.exc_info[1]
        record.msg = "%s reported %s"
        record.args = (record.name, type_of(error) if error else "a problem")
    record.exc_info = record.exc_text = record.stack_info = None
    return True
