"""The HTTP API."""

import math
from functools import partial

from hypercorn.typing import ASGIFramework
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from quart import Response, jsonify, request
from quart.typing import ResponseReturnValue as Answer
from quart_trio import QuartTrio
from werkzeug.exceptions import HTTPException

from trio_adapter import errors, metrics
from trio_adapter.jobs.desk import Desk
from trio_adapter.jobs.job import Job
from trio_adapter.logs import log, type_of
from trio_adapter.web.exchange import Exchange, with_exchanges
from trio_adapter.web.intake import receive_document

RETRY_AFTER_SECONDS = 1


def make_app(desk: Desk, max_file_size: int) -> ASGIFramework:
    app = QuartTrio(__name__, static_folder=None)
    app.config.update(MAX_CONTENT_LENGTH=None, RESPONSE_TIMEOUT=None)  # the job has its own
    app.url_map.strict_slashes = app.url_map.merge_slashes = False  # no redirects
    app.register_error_handler(Exception, _answer_error)

    def status_of(job: Job) -> Answer:
        return jsonify(
            task_id=job.id,
            task_type="convert",
            task_status=job.status,
            task_position=desk.position(job),
            task_meta=None,
            error_message=job.failure and job.failure.message,
        )

    @app.post("/v1/convert/file/async")
    async def submit() -> Answer:
        exchange = Exchange.current()
        upload = partial(
            receive_document,
            request.content_type or "",
            request.content_length,
            exchange.body(),
            max_file_size,
        )
        job = await desk.submit(upload)

        @exchange.on_exit.callback
        def cancel_unless_answered() -> None:
            if not exchange.answered:  # nobody knows the ID, so nobody would ever collect
                job.cancel()

        return status_of(job)

    @app.get("/v1/status/poll/<task_id>")
    async def poll(task_id: str) -> Answer:
        return status_of(await desk.poll(task_id, _wait_seconds()))

    @app.get("/v1/result/<task_id>")
    async def result(task_id: str) -> Answer:
        job = desk.find(task_id)
        if request.method == "HEAD":
            job.require_result()
            response = Response(b"")
        else:
            exchange = Exchange.current()
            transfer = job.claim(exchange.connection.hang_up)
            exchange.on_exit.callback(transfer.close)
            response = Response(transfer.chunks())
        response.content_type = "application/zip"
        response.content_length = job.result.size
        return response

    @app.delete("/v1/tasks/<task_id>")
    async def cancel(task_id: str) -> Answer:
        if await desk.cancel(task_id):
            return Response(b"", 204)
        return jsonify(detail="The task is cancelled. Its files are still being deleted."), 202

    @app.get("/health")
    async def health() -> Answer:
        await desk.check_health()
        return jsonify(status="healthy")

    @app.get("/metrics")
    async def show_metrics() -> Answer:
        return Response(generate_latest(metrics.REGISTRY), content_type=CONTENT_TYPE_LATEST)

    return with_exchanges(app)


def _wait_seconds() -> float:
    try:
        seconds = float(request.args.get("wait", 0))
    except ValueError:
        raise errors.BadWait from None
    if not math.isfinite(seconds):
        raise errors.BadWait
    return seconds


async def _answer_error(error: Exception) -> Answer:
    if isinstance(error, HTTPException):  # no such route or method
        allow = [header for header in error.get_headers() if header[0] == "Allow"]
        return jsonify(detail=f"{error.name}."), error.code or 500, allow
    if not isinstance(error, errors.AdapterError):
        log.error("a request failed: %s", type_of(error))
        error = errors.InternalError()
    elif request.method == "POST":  # LightRAG has just lost a document
        log.warning("a submit was refused: %s", type_of(error))
    metrics.REFUSALS.labels(error.label()).inc()
    headers = {"Retry-After": str(RETRY_AFTER_SECONDS)} if error.status == 429 else {}
    return jsonify(detail=error.message), error.status, headers
