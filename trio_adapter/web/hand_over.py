"""Serves the connections that are left after a hand-over has begun, until none is owed anything."""

import trio

from trio_adapter.jobs.manager import JobManager
from trio_adapter.web.connection import Connection
from trio_adapter.web.server import LOOK_AGAIN_SECONDS

# A client that has only looked in so far may be about to submit. httpx, for one, uses a
# connection again for this long.
IDLE_SECONDS = 5


async def finish_documents(connections: set[Connection], jobs: JobManager) -> None:
    idle_until = trio.current_time() + IDLE_SECONDS
    while True:
        await trio.sleep(LOOK_AGAIN_SECONDS)
        still_open = [each for each in connections if not each.is_closed]
        for connection in still_open:
            connection.awaited = set(filter(jobs.knows, connection.awaited))
            may_submit = connection.is_new or (
                not connection.has_submitted and trio.current_time() < idle_until
            )
            if connection.is_idle and not connection.awaited and not may_submit:
                connection.close()
        # A connection that has named no task yet could still ask for any of them.
        if all(each.has_submitted or each.awaited for each in still_open):
            jobs.cancel_unwanted({task for each in still_open for task in each.awaited})
        if not still_open and not any(each.has_unsent_bytes for each in connections):
            return
