"""Atlas and docling-serve in memory. They act out the plan of each visit's document."""

import json
import re
from email.utils import formatdate

import httpx
import trio

from tests.harness.network import BREAKS_CALLS, PAGE, Body, respond
from tests.harness.plan import NAME, ROUNDING, SECRETS

TASK_FAULTS = (200, 400, 401, 404, 429, 500, 502, 503, 504, "refused", "stalls", "cut")
SLOW_RESULT_SECONDS = 35
DEAD_WORKER = {
    "rq": {"error_message": "Worker heartbeat expired", "failure": None},
    "ray": {"error_message": SECRETS, "failure": {"retryable": True}},
}


class Server:
    def __init__(self, world):
        self.world, self.docling = world, world.docling

    async def serve(self, call):
        headers = call.request.headers
        sent = headers.get("X-Api-Key") or headers["Authorization"].split()[1]
        if sent != self.docling.token(leads="new token", follows="new file"):
            call.fail()
            if call.visit:
                call.visit.met_another_token = True
            return respond(401)
        return await (self._take_document if call.request.method == "POST" else self.tell_of)(call)

    async def _take_document(self, call):
        visit = call.visit
        what = visit.answer.what if visit else 200
        if what == 429 or self.is_full(visit):  # before the body
            if visit:
                visit.heard.append(429)
            else:
                self.world.reach("a trial finds Docling busy")
            return self.answer(429, **self._asking_for_a_pause(visit))
        if what in {"refused", "bug", 401, 408, 502, 503}:
            return await self.misbehave(call, what)
        if what == "stalls" or self.docling.during("stalls uploads"):
            call.lose()
            await call.stall()
        body = call.head + b"".join([chunk async for chunk in call.chunks])
        if visit:
            stored = re.search(rb"octet-stream\r\n\r\n(.*)\r\n--", body, re.DOTALL)[1]
            is_whole = len(body) == int(call.request.headers["Content-Length"])
            self.world.require(is_whole and stored == visit.sent, "Docling gets what was sent")
        if what == 413:
            visit.heard.append(413)
            return self.answer(413)
        return await self.convert(call, body)

    def _asking_for_a_pause(self, visit):
        seconds = visit and visit.answer.retry_after
        if isinstance(seconds, int):
            visit.may_send_again_at = trio.current_time() + min(seconds, 60)
        if seconds and visit.answer.gives_a_date:
            now = 2_000_000_000
            return {"Date": formatdate(now, usegmt=True), "Retry_After": formatdate(now + seconds)}
        return {"Retry_After": seconds}

    def is_full(self, visit):
        return self.docling.during("busy")

    def begin_work(self, call, timeout, starts=0):
        work = call.work = self.docling.begin_work(call.visit, timeout, starts)
        if work.answer.what == "kills" and not work.is_partial:
            self.docling.go_down(work.ends)
        return work

    def answer(self, status, *form, **headers):
        self.docling.note_answer()
        return respond(status, *form, **headers)

    def result(self, call):
        work, what = call.work, call.work.answer.what
        self.world.require(not work.is_partial, "part of a document is never taken for all of it")
        stalls = self.docling.during("stalls fetches")

        async def break_off():
            call.lose()
            if stalls:
                await call.stall()
            raise httpx.RemoteProtocolError(SECRETS)

        if work.visit:
            work.visit.heard.append(what)
        if what == "garbage" and not stalls:
            call.lose()
        elif not stalls:
            self.docling.note_answer()
        body = Body(work.bundle, break_off if stalls or what == "cut" else what)
        return httpx.Response(200, stream=body)

    async def misbehave(self, call, what):
        if what in {"refused", "bug", 401}:
            call.fail(heard=what)
        if what == "refused":
            raise httpx.ConnectError(SECRETS)
        if what == "bug":
            raise KeyError(SECRETS)
        if what == 401:
            if call.visit:
                call.visit.met_another_token = True
            return respond(401)
        if what == "stalls":
            await call.stall()
        if what == "cut":
            call.fail()
            return httpx.Response(200, stream=Body(b"half"))
        if what == 404 and call.visit:
            self.docling.lose(call.visit)
        return call.swallow(what)


class Atlas(Server):
    def is_full(self, visit):
        now, settings = trio.current_time(), self.world.settings
        running = self.docling.running()
        if len(running) >= settings.turns and visit:
            # Atlas converts on after a lost call. With one turn, the adapter can wait for that.
            wait = self.world.owed.outage_wait(visit, now) if settings.turns == 1 else 0
            is_excused = any(
                now >= work.lost_at + (wait if work.lost_at < work.visit.ended_at else 0)
                or work.lost_at <= now >= work.visit.ended_at < work.lost_at + 90 + ROUNDING
                or now >= work.visit.first_turn + settings.inference_timeout_seconds - ROUNDING
                for work in running
            )
            self.world.require(is_excused, "Docling is kept within the concurrency")
        return len(running) >= settings.turns or super().is_full(visit)

    async def convert(self, call, body):
        visit, docling = call.visit, self.docling
        if docling.during("late uploads") or (visit and visit.answer.what == 400):
            return call.swallow(400)
        # Atlas reads the same variable as the adapter.
        work = self.begin_work(call, self.world.settings.inference_timeout_seconds)
        while True:  # a document that kills Docling changes the timeline in mid-wait
            breaks = docling.spells_of(*BREAKS_CALLS)
            breaks = [spell for spell in breaks if work.began <= spell.begins <= work.ends]
            spell = min(breaks, key=lambda spell: spell.begins, default=None)
            with trio.move_on_at(spell.begins if spell else work.ends) as silence:
                await docling.timeline_changed.wait()
            if silence.cancelled_caught:
                break
        what = 504 if work.is_partial else work.answer.what
        if spell or what == "dies":
            return await call.meet(spell.what if spell else "resets")
        if what == "no result":
            return call.swallow(500, PAGE)
        if what in {500, 504}:
            visit.heard.append(what)
            if self.world.scenery.hides_health:  # then nothing tells this from a gateway's answer
                call.lose()
                return respond(what)
            return self.answer(what)
        return self.result(call)


class DoclingServe(Server):
    async def convert(self, call, body):
        timeout = re.search(rb'"document_timeout"\r\n\r\n(.*)\r', body)
        ahead = sorted(work.ends for work in self.docling.running())
        workers = self.world.scenery.serve_workers
        starts = ahead[-workers] if len(ahead) >= workers else 0
        task_id = f"{NAME}-{len(self.docling.tasks)}"
        self.docling.tasks[task_id] = self.begin_work(
            call, float(timeout[1] if timeout else 1e6), starts
        )
        return self._status(task_id=task_id)

    async def tell_of(self, call):
        docling, now, work, visit = self.docling, trio.current_time(), call.work, call.visit
        is_poll = "/poll/" in call.request.url.path
        if visit:
            (visit.upstream_polls if is_poll else visit.fetches).append(now)
        route = "polls" if is_poll else "fetches"
        if spell := docling.during(*((route, fault) for fault in TASK_FAULTS)):
            return await self.misbehave(call, spell.what[1])
        if visit and docling.during(f"flaky {route}"):
            return call.swallow(502, PAGE)
        if not work or docling.forgets_at(work) <= now:
            if visit:
                docling.lose(visit, docling.forgets_at(work))
            return self.answer(404)
        what = 200 if work.is_partial else work.answer.what
        if not is_poll:
            if now < work.ends:
                return self.answer(404)
            if what == "slow result":
                await call.take_seconds(SLOW_RESULT_SECONDS)
            return call.swallow(500, PAGE) if what == "no result" else self.result(call)
        if now < work.starts and visit:
            self.world.reach("a task that is pending at docling-serve")
        if now < work.ends:
            return self._status(task_status="pending" if now < work.starts else "started")
        if what == "dies":
            docling.lose(visit, work.ends)
            return self._status(task_status="failure", **DEAD_WORKER[self.world.scenery.engine])
        if what in {500, 504}:
            visit.heard.append(500)
            return self._status(task_status="failure", error_message=SECRETS)
        return self._status(task_status="success")

    def _status(self, **fields):
        return self.answer(200, ("application/json", json.dumps(fields)))
