"""A Docling in memory, where the network would be, so that the real HTTP clients run too.

It acts out its own timeline of spells, and the plan of the visit whose document it is given.
"""

import json
import random
import re
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

import httpx
import trio

from tests.harness.plan import FOREVER, NAME, ROUNDING, SECRETS, TOKEN, VISIT, Answer, Spell
from tests.peers.docling import zip_of
from trio_adapter.settings import Kind
from trio_adapter.units import MIB
from trio_adapter.upstream.credential import Credential

RESULT_LIMIT = 2 * MIB
RESTART_SECONDS = 3
STALL_SECONDS = 30
KEEP_ALIVE_SECONDS = 90
DEAD_WORKER = "Worker heartbeat expired"
BREAKS_CALLS = {"down", "cut off", "resets", "vanished", 404, 502, 504, "maintenance"}


@dataclass(eq=False)
class Work:
    """A conversion. It runs to its end whether or not its caller stays."""

    visit: object
    answer: Answer
    began: float
    ends: float
    is_partial: bool = False
    lost_its_caller: bool = False


class TokenFile(Credential):
    def __init__(self, world):
        super().__init__(world.settings)
        self._docling = world.docling

    async def read(self, file):
        await trio.lowlevel.checkpoint()
        if spell := self._docling.during("no file"):
            if spell.begins % 2:
                raise FileNotFoundError(SECRETS)
            return ""
        return self._docling.token(leads="new file", follows="new token")


class MemoryDocling(httpx.AsyncBaseTransport):
    def __init__(self, world, spells):
        self.world = world
        self.spells = list(spells)
        self.works = []
        self.probes = []
        self.troubles = []  # [began, ended] of each call that failed outside any spell's doing
        self.has_answered = self.has_taken_the_token = False
        # Used up one by one: a status code, "refused", "stalls" or "cut".
        self.poll_faults, self.fetch_faults = [], []
        self._is_atlas = world.settings.kind is Kind.ATLAS
        self._silent_calls = set()

    def during(self, *kinds):
        now = trio.current_time()
        return next((s for s in self.spells if s.what in kinds and s.begins <= now < s.ends), None)

    def token(self, leads, follows):
        now = trio.current_time()
        changes = [s.begins if s.what == leads else s.ends for s in self._of(leads, follows)]
        return TOKEN + "+" * sum(moment <= now for moment in changes)

    def _of(self, *kinds):
        return [spell for spell in self.spells if spell.what in kinds]

    async def handle_async_request(self, request):
        await trio.lowlevel.checkpoint()
        has_document = "Content-Type" in request.headers
        is_about_a_task = request.url.path.startswith(("/v1/status/", "/v1/result/"))
        visit = VISIT.get() if has_document or is_about_a_task else None
        if has_document:
            self._note_sending(visit)
        elif request.url.path in {"/health", "/ready"}:
            self.probes.append(trio.current_time())
        response = await self._pass_the_network(request, visit, has_document)
        if response is None and request.url.path in {"/health", "/ready"}:
            response = respond(200)
        response = response or self._check_token(request, visit)
        if response:
            return response
        if has_document:
            return await self._take_document(request, visit)
        if is_about_a_task:
            return await self._serve_task(request.url.path, visit)
        if self._is_full():
            self._trouble(None)
            self.world.reach("a probe finds Docling busy")
        return self._answer(429 if self._is_full() else 422)

    async def _pass_the_network(self, request, visit, has_document):
        spell = self.during(503, *BREAKS_CALLS)
        if spell is None:
            return None
        with self._failing(visit):
            if spell.what == "vanished":
                await self._stall(visit, request.extensions["timeout"]["connect"] or FOREVER)
                raise httpx.ConnectTimeout(SECRETS)
            if spell.what in {"down", "cut off"}:
                raise httpx.ConnectError(SECRETS)
            if has_document and spell.what != 503:
                visit.losses += 1
            if spell.what == "resets":
                raise httpx.ReadError(SECRETS)
            status = 200 if spell.what == "maintenance" else spell.what
            return respond(status, headers={"Content-Type": "text/html"})

    def _check_token(self, request, visit):
        sent = request.headers.get("X-Api-Key") or request.headers["Authorization"].split()[1]
        if sent == self.token(leads="new token", follows="new file"):
            return None
        self._trouble(visit)
        if visit:
            visit.heard.append(401)
        return respond(401)

    def _note_sending(self, visit):
        answers = visit.plan.answers
        visit.answer = answers[min(len(visit.attempts), len(answers) - 1)]
        visit.attempts.append(trio.current_time())
        if visit.losses:
            others = [v for v in self.world.visits if v is not visit and v.is_converting]
            self.world.require(not others, "a document that was lost is sent alone")
        self.world.require(visit.losses < 2, "a document that was lost is sent only once more")

    async def _take_document(self, request, visit):
        answer = visit.answer
        if answer.what == 429 or self._is_full(visit):  # before the body
            visit.heard.append(429)
            pause = answer.retry_after
            return self._answer(429, headers={"Retry-After": str(pause)} if pause else {})
        if answer.what in {"refused", "bug", 401, 408, 502, 503}:
            with self._failing(visit):
                visit.losses += answer.what in {408, 502}
                return await self._misbehave(answer.what, visit)
        if answer.what == "stalls" or self.during("stalls uploads"):
            with self._failing(visit):
                visit.losses += 1
                await anext(aiter(request.stream))
                await self._stall(visit)
        body = b"".join([chunk async for chunk in request.stream])
        stored = re.search(rb"octet-stream\r\n\r\n(.*)\r\n--", body, re.DOTALL)[1]
        is_whole = stored == visit.content and len(body) == int(request.headers["Content-Length"])
        self.world.require(is_whole, "Docling gets the bytes that were sent")
        if answer.what == 413:
            visit.heard.append(413)
            return self._answer(413)
        work = self._begin_work(visit, body)
        if self._is_atlas:
            return await self._convert_in_silence(work)
        return self._answer(200, json.dumps({"task_id": NAME}).encode())

    def _begin_work(self, visit, body):
        now, answer = trio.current_time(), visit.answer
        timeout = self.world.settings.inference_timeout_seconds  # Atlas reads the same variable
        if not self._is_atlas:
            timeout = float(re.search(rb'"document_timeout"\r\n\r\n(.*)\r', body)[1])
        work = Work(visit, answer, now, now + min(answer.after, timeout), answer.after >= timeout)
        visit.work = work
        self.works.append(work)
        if answer.what == "kills" and not work.is_partial:
            self.spells.append(Spell("down", work.ends, RESTART_SECONDS))
            for scope in self._silent_calls:
                scope.cancel()
        return work

    def _is_full(self, visit=None):
        if self.during("busy"):
            return True
        now, settings = trio.current_time(), self.world.settings
        running = [w for w in self.works if now < w.ends and not self._is_forgotten(w)]
        if not self._is_atlas or len(running) < settings.turns:
            return False
        timeout = settings.inference_timeout_seconds - ROUNDING
        is_excused = any(w.lost_its_caller or now >= w.visit.first_turn + timeout for w in running)
        self.world.require(not visit or is_excused, "Docling is kept within the concurrency")
        return True

    def _is_forgotten(self, work):
        return any(work.began <= s.begins <= trio.current_time() for s in self._of("down"))

    async def _convert_in_silence(self, work):
        while True:  # a document that kills Docling changes the timeline in mid-wait
            breaks = [s for s in self._of(*BREAKS_CALLS) if work.began <= s.begins <= work.ends]
            spell = min(breaks, key=lambda s: s.begins, default=None)
            with trio.CancelScope() as scope:
                self._silent_calls.add(scope)
                try:
                    await trio.sleep_until(spell.begins if spell else work.ends)
                finally:
                    self._silent_calls.remove(scope)
                break
        if spell or (work.answer.what == "dies" and not work.is_partial):
            work.lost_its_caller = True
            work.visit.losses += 1
            with self._failing(work.visit):
                if spell and spell.what == "vanished":
                    await self._stall(work.visit, KEEP_ALIVE_SECONDS)
                raise httpx.ReadError(SECRETS)
        status = 504 if work.is_partial else work.answer.what
        if status in {500, 504}:
            work.visit.heard.append(status)
            return self._answer(status)
        return self._result(work)

    async def _serve_task(self, path, visit):
        is_poll, work = "/poll/" in path, visit.work
        (visit.upstream_polls if is_poll else visit.fetches).append(trio.current_time())
        faults = self.poll_faults if is_poll else self.fetch_faults
        if faults or (is_poll and self.during("stalls polls")):
            with self._failing(visit):
                return await self._misbehave(faults.pop(0) if faults else "stalls", visit)
        if self._is_forgotten(work):
            visit.losses += 1
            return self._answer(404)
        if not is_poll:
            return self._result(work)
        status = {"task_status": "started", "error_message": SECRETS}
        if trio.current_time() >= work.ends:
            what = 200 if work.is_partial else work.answer.what
            status["task_status"] = "failure" if what in {500, 504, "dies"} else "success"
            if what == "dies":
                status["error_message"] = DEAD_WORKER
                visit.losses += 1
            elif what in {500, 504}:
                visit.heard.append(500)
        return self._answer(200, json.dumps(status).encode())

    def _result(self, work):
        visit, what = work.visit, work.answer.what
        self.world.require(not work.is_partial, "part of a document is never taken for all of it")
        visit.heard.append(what)
        body = Body(visit.expected_result, what)
        if what in {"garbage", "outgrows"}:
            body = Body(SECRETS.encode() if what == "garbage" else _outgrowing_bundle())
        if self.during("stalls fetches"):
            body.ending = lambda: self._break_result(visit, stalls=True)
        elif what == "cut":
            body.ending = lambda: self._break_result(visit, stalls=False)
        self.has_answered = self.has_taken_the_token = True
        return httpx.Response(200, stream=body)

    async def _break_result(self, visit, stalls):
        visit.cut_results += 1
        visit.losses += self._is_atlas
        with self._failing(visit):
            if stalls:
                await self._stall(visit)
            raise httpx.RemoteProtocolError(SECRETS)

    async def _misbehave(self, what, visit):
        if what != 429:  # on a poll, it is no attempt
            visit.heard.append(what)
        if what == "refused":
            raise httpx.ConnectError(SECRETS)
        if what == "bug":
            raise KeyError(SECRETS)
        if what == "stalls":
            await self._stall(visit)
        if what == "cut":
            body = Body(b"half", lambda: self._break_result(visit, stalls=False))
            return httpx.Response(200, stream=body)
        visit.losses += what == 404
        return respond(what)

    async def _stall(self, visit, seconds=FOREVER):
        if visit:
            visit.was_stalled = True
        began = trio.current_time()
        try:
            await trio.sleep(seconds)
        finally:
            is_in_time = trio.current_time() <= began + STALL_SECONDS + ROUNDING
            self.world.require(is_in_time or seconds == KEEP_ALIVE_SECONDS, "a stall is broken off")

    def _answer(self, status, body=None, headers=None):
        if status != 504:
            self.has_answered = True
        if status not in {404, 504}:
            self.has_taken_the_token = True
        return respond(status, body, headers)

    def _trouble(self, visit):
        with self._failing(visit):
            pass

    @contextmanager
    def _failing(self, visit):
        span = [trio.current_time(), FOREVER]
        if visit:
            visit.failed_calls.append(span)
            visit.met_a_stranger |= not self.has_answered
            visit.met_a_new_token |= not self.has_taken_the_token
        if visit or not self.during(*BREAKS_CALLS):  # a probe that hangs excuses no delay
            self.troubles.append(span)
        try:
            yield
        finally:
            span[1] = trio.current_time()


def respond(status, body=None, headers=None):
    headers = {"Content-Type": "application/json"} | (headers or {})
    return httpx.Response(status, headers=headers, stream=Body(body or SECRETS.encode()))


class Body(httpx.AsyncByteStream):
    def __init__(self, content, ending=None):
        self._chunks, self.ending = [content], ending

    def __aiter__(self):
        return self

    async def __anext__(self):
        await trio.lowlevel.checkpoint()
        if self._chunks:
            return self._chunks.pop()
        if self.ending == "endless":
            return bytes(MIB)
        if callable(self.ending):
            await self.ending()
        raise StopAsyncIteration


@cache
def _outgrowing_bundle():
    """At the result limit, with picture paths that are much longer once they are mended."""
    chance = random.Random(0)
    pictures = {f"{chance.randbytes(1000).hex()}/{n}.png": "png" for n in range(30)}
    document = json.dumps({"pictures": [{"image": {"uri": f"/r/{n}.png"}} for n in range(30)]})
    members = {"a.json": document, **pictures, "filler": b""}
    return zip_of(members | {"filler": bytes(RESULT_LIMIT - len(zip_of(members)))})
