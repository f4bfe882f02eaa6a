"""One conversion: as many attempts as are safe and allowed, under the result limit."""

from itertools import count

import trio

from trio_adapter import errors, metrics
from trio_adapter.settings import Settings
from trio_adapter.spool import files
from trio_adapter.upstream.protocol import Conversion, Document, Upstream
from trio_adapter.upstream.turns import Turn

BACKOFF_GROWTH = 5
LONGEST_BACKOFF = 60


async def convert(
    task_id: str,
    upstream: Upstream,
    document: Document,
    result: files.File,
    turn: Turn,
    settings: Settings,
) -> None:
    conversion = Conversion(task_id, document, result, settings.adapter_max_result_bytes, turn)
    backoff = settings.adapter_upstream_backoff_seconds
    for attempt in count(1):
        metrics.ATTEMPTS.labels("first" if attempt == 1 else "retry").inc()
        try:
            await upstream.convert(conversion)
            break
        except errors.Failure as failure:
            if failure.retry_after is None or attempt == settings.adapter_upstream_max_attempts:
                raise
            pause = min(max(failure.retry_after, backoff), LONGEST_BACKOFF)
        await trio.sleep(pause)
        backoff *= BACKOFF_GROWTH
    metrics.BYTES.labels("result").inc(result.size)
