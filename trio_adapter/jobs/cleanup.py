"""Deletion that outlasts cancellation, though not the grace of a stop."""

import math
from itertools import count

import trio

from trio_adapter import metrics
from trio_adapter.logs import about, log, type_of
from trio_adapter.spool.folders import Folder

GRACE_SECONDS = 5
SLOWEST_DELETION = 10
FIRST_PAUSE = 0.25
LONGEST_PAUSE = 4.0  # shorter than the grace, so every folder gets a last try


class Cleanup:
    def __init__(self) -> None:
        self._shields: set[trio.CancelScope] = set()
        self._deadline = math.inf

    async def delete(self, folder: Folder, task_id: str) -> bool:
        """True once the folder is gone. False only if a stop has given up on it."""
        with trio.CancelScope(shield=True, deadline=self._deadline) as shield:
            self._shields.add(shield)
            try:
                await _delete_with_retries(folder, task_id)
            finally:
                self._shields.remove(shield)
        return not shield.cancelled_caught

    def begin_grace(self) -> None:
        self._deadline = trio.current_time() + GRACE_SECONDS
        for shield in self._shields:
            shield.deadline = self._deadline


async def _delete_with_retries(folder: Folder, task_id: str) -> None:
    if await _try_to_delete(folder, task_id, attempt=1):
        return
    pause = FIRST_PAUSE
    with metrics.STUCK_DELETIONS.track_inprogress():
        for attempt in count(2):
            await trio.sleep(pause)
            if await _try_to_delete(folder, task_id, attempt):
                break
            pause = min(2 * pause, LONGEST_PAUSE)
    log.info("task %s: deleted after all", task_id, extra=about(task_id))


async def _try_to_delete(folder: Folder, task_id: str, attempt: int) -> bool:
    try:
        with trio.fail_after(SLOWEST_DELETION):  # so that one which hangs is reported too
            await folder.delete()
    except Exception as error:
        if attempt.bit_count() == 1:  # the 1st, 2nd, 4th...: a stuck folder must not flood the log
            line = "task %s: deletion %d failed: %s"
            log.error(line, task_id, attempt, type_of(error), extra=about(task_id))
        return False
    return True
