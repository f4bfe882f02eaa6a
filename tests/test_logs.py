import os
import subprocess
import sys

CARELESS_PROGRAM = """
import logging, threading, warnings
from trio_adapter import logs
from trio_adapter.settings import Logging
logs.configure(Logging.load())
def fail(*_): raise KeyError("SECRET")
logging.getLogger("httpx").info("GET http://SECRET")
logging.getLogger("quart").error("SECRET %s", "SECRET", exc_info=KeyError("SECRET"))
warnings.warn("SECRET")
thread = threading.Thread(target=fail); thread.start(); thread.join()
type("Object", (), {"__del__": fail})()
raise ExceptionGroup("SECRET", [ValueError("SECRET")])
"""


def test_of_libraries_threads_and_crashes_only_the_type_is_logged():
    run = subprocess.run([sys.executable, "-c", CARELESS_PROGRAM], capture_output=True, text=True)
    assert run.returncode == 1
    assert [line.split(" ", 2)[2] for line in run.stderr.splitlines()] == [
        "ERROR quart reported KeyError",
        "WARNING py.warnings reported a problem",
        "ERROR thread ended: KeyError",
        "ERROR ignored: KeyError",
        "CRITICAL crashed: ValueError",
    ]


def test_the_level_holds_for_libraries_too():
    level = {"DOCLING_ADAPTER_LOG_LEVEL": "Critical"}
    command = [sys.executable, "-c", CARELESS_PROGRAM]
    run = subprocess.run(command, capture_output=True, text=True, env=os.environ | level)
    assert run.stderr.split(" ", 2)[2] == "CRITICAL crashed: ValueError\n"
