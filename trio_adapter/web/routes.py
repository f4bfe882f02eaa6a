"""The HTTP API."""

import json
import math
from collections.abc import Mapping

from hypercorn.typing import ASGIFramework
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from quart import Response, request
from quart.typing import ResponseReturnValue as Answer
from quart_trio import QuartTrio
from werkzeug.exceptions import HTTPException

from trio_adapter import metrics
from trio_adapter.causes import errors
from trio_adapter.jobs.job import Job
from trio_adapter.jobs.manager import JobManager
from trio_adapter.logs import about, log, type_of
from trio_adapter.state import Mode
from trio_adapter.web.connection import Connection
from trio_adapter.web.exchange import Exchange, with_exchanges
from trio_adapter.web.shared_answer import SharedAnswer
from trio_adapter.web.submit import HttpSubmit

RETRY_AFTER_SECONDS = 1


def make_app(jobs: JobManager, is_patient_with_all: bool) -> ASGIFramework:
    routes = _Routes(jobs, is_patient_with_all)
    app = QuartTrio(__name__, static_folder=None)
    app.config.update(MAX_CONTENT_LENGTH=None)  # the job has its own limits
    app.url_map.strict_slashes = app.url_map.merge_slashes = False  # no redirects
    app.post("/v1/convert/file/async")(routes.submit)
    app.get("/v1/status/poll/<task_id>")(routes.poll)
    app.get("/v1/result/<task_id>")(routes.result)
    app.delete("/v1/tasks/<task_id>")(routes.cancel)
    app.get("/v1/warnings/<fingerprint>")(routes.warnings)
    app.get("/health")(routes.health)
    app.get("/metrics")(routes.metrics)
    app.register_error_handler(Exception, routes.answer_error)
    return with_exchanges(app, jobs.resources.state)


class _Routes:
    def __init__(self, jobs: JobManager, is_patient_with_all: bool) -> None:
        self._jobs = jobs
        self._settings = jobs.resources.settings
        self._state = jobs.resources.state
        self._spool_is_usable = SharedAnswer(jobs.resources.spool.is_usable)
        self._metrics_page = SharedAnswer(_render_metrics)
        self._is_patient_with_all = is_patient_with_all

    async def submit(self) -> Answer:
        exchange = Exchange.current()
        connection = exchange.connection
        if connection.has_submitted and self._state.mode is not Mode.SERVING:
            raise errors.ShuttingDown  # a hand-over would otherwise never end
        connection.has_submitted = True
        submit = HttpSubmit(exchange, self._settings, self._is_patient_with_all)
        job = await self._jobs.submit(submit)

        @exchange.on_exit.callback
        def cancel_unless_answered() -> None:
            if not exchange.answered:  # nobody knows the ID, so nobody would ever collect
                job.cancel()

        self._note_interest(connection, job)
        return self._status_of(job)

    async def poll(self, task_id: str) -> Answer:
        wait, connection = _wait_seconds(), Exchange.current().connection
        job = self._jobs.find(task_id)
        self._note_interest(connection, job)
        await self._jobs.poll(job, wait)
        if job.failure:
            connection.awaited.discard(task_id)
        return self._status_of(job)

    async def result(self, task_id: str) -> Answer:
        job = self._jobs.find(task_id)
        if request.method == "HEAD":
            job.require_result()
            response = Response(b"")
        else:
            exchange = Exchange.current()
            transfer = job.claim(exchange.connection.hang_up)
            exchange.on_exit.callback(transfer.close)
            exchange.connection.awaited.discard(task_id)
            response = Response(transfer.chunks())
        response.content_type = "application/zip"
        response.content_length = job.folder.result.size
        return response

    async def cancel(self, task_id: str) -> Answer:
        Exchange.current().connection.awaited.discard(task_id)
        if await self._jobs.cancel(self._jobs.find(task_id)):
            return Response(b"", 204)
        return _json({"detail": "The task is cancelled. Its files are still being deleted."}, 202)

    async def warnings(self, fingerprint: str) -> Answer:
        return _json({"warnings": self._jobs.resources.warnings.find(fingerprint.lower())})

    async def health(self) -> Answer:
        if self._state.mode is not Mode.SERVING:
            raise errors.ShuttingDown
        if not await self._spool_is_usable.get():
            raise errors.SpoolUnusable
        return _json({"status": "healthy"})

    async def metrics(self) -> Answer:
        return Response(await self._metrics_page.get(), content_type=CONTENT_TYPE_LATEST)

    async def answer_error(self, error: Exception) -> Answer:
        if isinstance(error, HTTPException):  # no such route or method
            allow = [header for header in error.get_headers() if header[0] == "Allow"]
            return _json({"detail": f"{error.name}."}, error.code or 500), allow
        if not isinstance(error, errors.AdapterError):
            log.error("a request failed: %s", type_of(error))
            error = errors.InternalError()
        elif request.method == "POST":  # LightRAG has just lost a document
            details = about(cause=error.label())
            log.warning("a submit was refused: %s", type_of(error), extra=details)
        metrics.REFUSALS.labels(error.label()).inc()
        response = _json({"detail": error.message}, error.status)
        if isinstance(error, errors.Full):
            response.headers["Retry-After"] = str(RETRY_AFTER_SECONDS)
        return response

    def _note_interest(self, connection: Connection, job: Job) -> None:
        """A hand-over keeps a connection for as long as it waits for one of these jobs."""
        if job.id not in connection.awaited:
            connection.awaited = {*filter(self._jobs.knows, connection.awaited), job.id}

    def _status_of(self, job: Job) -> Response:
        status: dict[str, object] = {
            "error_message": job.failure and job.failure.message,
            "task_id": job.id,
            "task_meta": None,
            "task_position": self._jobs.position(job),
            "task_status": job.status,
            "task_type": "convert",
        }
        if job.notices and job.status == "success":
            status["warnings"] = [notice.sentence for notice in job.notices]
        return _json(status)


def _json(body: Mapping[str, object], status: int = 200) -> Response:
    text = json.dumps(body, separators=(",", ":"))
    return Response(f"{text}\n".encode(), status, content_type="application/json")


async def _render_metrics() -> bytes:
    return generate_latest(metrics.REGISTRY)


def _wait_seconds() -> float:
    try:
        seconds = float(request.args.get("wait", 0))
    except ValueError:
        raise errors.BadWait from None
    if not math.isfinite(seconds):
        raise errors.BadWait
    return seconds
