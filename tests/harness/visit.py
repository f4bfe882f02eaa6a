"""One client with one document, and all that was seen to happen to it."""

import math
from functools import cache

import trio

from tests.harness.clients import DirectClient, Disconnected, HttpClient
from tests.harness.plan import CONTENT, NAME, ROUNDING, VISIT, Cancel, Download, Poll
from tests.peers.docling import zip_of
from trio_adapter.causes import errors
from trio_adapter.jobs.job import Phase
from trio_adapter.settings import Kind

RUNNING = {"pending", "started"}


@cache
def _result_of(number):
    return zip_of({"a.json": f'{{"SECRET": {number}}}'})


class AtStep(trio.abc.Instrument):
    """Acts between two steps of the scheduler, as a socket or a signal can."""

    def __init__(self, step, action):
        self._steps_left, self._action = step, action
        trio.lowlevel.add_instrument(self)

    def after_task_step(self, task):
        self._steps_left -= 1
        if self._steps_left == -1:
            self._action()


class Visit:
    def __init__(self, world, plan, number):
        self.plan = plan
        self.content = CONTENT + b" %d" % number
        self.copy = b"prepared " + self.content
        self.name = f"{NAME}.docx" if plan.preparation else f"{NAME}.pdf"
        self.is_lightrags = plan.is_lightrags or world.scenery.lightrag
        self.is_patient = self.is_lightrags or world.scenery.patient
        self.expected_result = _result_of(number)
        self.client = (HttpClient if world.server else DirectClient)(world, self)
        self.has_slot, self.is_over = trio.Event(), trio.Event()
        self._world = world
        self._scope = trio.CancelScope()
        self.patience = trio.move_on_after(plan.leaves_after)  # with its submit

        # What the client did and saw.
        self.refusal = self.answered_at = self.hung_up_at = None
        self.replies = []  # (time, what a poll, download or cancel got)
        self.has_left = self.has_cancelled = self.is_delivered = False
        self.downloads = []
        self.polling = []  # when each poll that is waiting began
        self.downloading = self.claims = 0
        self.attended = [(-math.inf, 0)]  # when its submit and each poll began and ended

        # What the adapter did.
        self.job = self.folder = None
        self.slot_asked_at = self.slot_taken_at = self.slot_freed_at = None
        self.phase, self.phases = None, {}  # when each last began
        self.found_one_cleaning, self.found_waiting = False, 0  # as it asked for a slot
        self.preparation_began = self.preparation_ended = None
        self.is_prepared = False
        self.first_turn = math.inf
        self.seconds_converting = 0  # since Docling last lost it

        # What Docling saw and did.
        self.answer = self.work = None
        self.sent = None  # the content of its latest sending
        self.may_send_again_at = 0
        self.was_sent_into_an_outage = False  # one that the adapter knew of
        self.attempts, self.upstream_polls, self.fetches = [], [], []
        self.heard, self.failed_calls = [], []
        self.pretended = set()  # status codes that came in place of its result
        self.losses = []  # "alone" or "in company" at Docling, or "on the way" there
        self.losses_seen = 0  # as of the job's last move
        self.was_stalled = self.met_another_token = False

    @property
    def state(self):
        """What a client would learn now: a status, the type of a failure or refusal, or "gone"."""
        if self.answered_at is None:
            return "submitting"
        if self.refusal:
            return self.refusal
        if not self._world.jobs.knows(self.job.id):
            return "gone"
        return self.job.failure or self.job.status

    @property
    def slot_wait(self):
        given = self._world.settings.adapter_admission_wait_seconds
        return (100 if self.is_patient else 0) if given is None else given

    @property
    def abandon_after(self):
        given = self._world.settings.adapter_abandon_after_seconds
        return ((60 if self.is_patient else 0) if given is None else given) or math.inf

    @property
    def most_attempts(self):
        """None if they are owed for as long as a conversion may take."""
        settings = self._world.settings
        outlasts = self.is_patient and settings.kind is not Kind.LOCAL
        return settings.adapter_upstream_max_attempts or (None if outlasts else 3)

    @property
    def has_a_copy(self):
        return self.is_prepared and self.plan.preparation.what == "edits"

    @property
    def is_converted(self):
        """docling-serve has finished its task, and is free for another."""
        is_fetched = self.fetches and self.fetches[-1] >= self.attempts[-1]
        return bool(is_fetched) and self.work.ends <= self.fetches[-1] < self.work.lost_at

    @property
    def has_files(self):
        return self.folder is not None and self.folder.exists

    @property
    def is_converting(self):
        return self.phase is Phase.CONVERTING

    @property
    def ended_at(self):
        return self.phases.get(Phase.CLEANING, math.inf)

    @property
    def is_refused_alone(self):
        """Its plan has it refused each time, or has the result of its present task refused."""
        if self.answer is None or self._world.settings.kind is Kind.LOCAL:
            return False
        if self.answer.what in {"cut", "no result", "garbage"}:
            return self._world.settings.kind is Kind.DOCLING_SERVE
        if self.answer.what not in {401, "blocked", "refused"}:
            return False
        sent = self.plan.answers[: len(self.attempts)]
        return self.answer is self.plan.answers[-1] or sent[-3:] == (self.answer,) * 3

    def note_slot_given(self):
        if self.plan.leaves_after_steps is not None:
            AtStep(self.plan.leaves_after_steps, self.leave)

    def leave(self):
        """Disconnect, whatever is going on."""
        self.has_left = True
        self._scope.cancel()
        self.client.close()

    async def run(self):
        VISIT.set(self)
        try:
            with self._scope:
                await trio.sleep_until(self.plan.arrives)
                if await self._submit():
                    async with trio.open_nursery() as nursery:
                        for action in self.plan.then:
                            nursery.start_soon(self._act, action)
        finally:
            self.client.close()
            self.is_over.set()

    async def _submit(self):
        with self.patience:
            try:
                await self.client.submit()
            except errors.AdapterError as refusal:
                self.refusal = type(refusal)
                self._world.said.append(repr(refusal))
                self._world.owed.check_refusal(self)
            except Disconnected:
                self.refusal = Disconnected
                self._world.owed.check_disconnect(self)
            self.answered_at = trio.current_time()
            return not self.refusal
        self.has_left = True
        return False

    async def _act(self, action):
        act = {Poll: self._poll, Download: self._download, Cancel: self._cancel}[type(action)]
        try:
            if isinstance(action, Download) and action.polls_first:
                while await self._poll(Poll(at=0, wait=60)) in RUNNING:
                    pass
            await trio.sleep(action.at)
            reply = await act(action)
        except errors.Refusal as refusal:
            reply = type(refusal)
            self._world.owed.check_reply(self, reply)
        except Disconnected:
            reply = "interrupted"
            self.hung_up_at = trio.current_time()
            self._world.owed.check_disconnect(self)
        self.replies.append((trio.current_time(), reply))

    async def _poll(self, poll):
        began = trio.current_time()
        due = began + min(max(poll.wait, 0), 60)
        self.polling.append(began)
        try:
            reply = await self.client.poll(poll.wait)
            self.attended.append((began, trio.current_time()))
        finally:
            self.polling.remove(began)
        ended = min(self.phases.get(phase, math.inf) for phase in (Phase.READY, Phase.CLEANING))
        now = trio.current_time()
        self._world.require(now <= due + ROUNDING, "a poll returns when its wait runs out")
        is_due = reply not in RUNNING or (due - ROUNDING <= now <= ended)
        self._world.require(is_due, "a poll returns no sooner than its wait or its job's end")
        return reply

    async def _cancel(self, cancel):
        began, self.has_cancelled = trio.current_time(), True
        is_gone = await self.client.cancel()
        self._world.require(trio.current_time() <= began + 2 + ROUNDING, "a cancel never hangs")
        if is_gone and not self._world.is_stopping:
            is_free = not self.has_files and self.slot_freed_at is not None
            self._world.require(is_free, "a cancel succeeds only once files and slot are free")
        return "cancelled" if is_gone else "still deleting"

    async def _download(self, download):
        self.downloads.append(download)
        self.downloading += 1
        try:
            with trio.move_on_after(download.leaves_after):
                received = await self.client.download(download.takes)
                self._world.require(received == self.expected_result, "a download is whole")
                self._world.require(not self.is_delivered, "a result is delivered once at most")
                self.is_delivered = True
                return "downloaded"
            return "interrupted"
        finally:
            self.downloading -= 1
