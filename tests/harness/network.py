"""The way to a remote Docling: the network, and any proxy on it. It stands where httpx's transport
would, so that the real HTTP clients run too.
"""

import json

import httpx
import trio

from tests.harness.plan import FOREVER, NAME, ROUNDING, SECRETS, VISIT
from trio_adapter.units import MIB

STALL_SECONDS = 30
KEEP_ALIVE_SECONDS = 90
HEALTH_ROUTES = {"/health", "/ready"}

DOCLINGS_FORM = "application/json", json.dumps({"detail": SECRETS})
OTHER_JSON = "application/json", json.dumps({"message": SECRETS})
PAGE = "text/html", SECRETS
# What stands in Docling's place during each of these spells.
PROXY_ANSWERS = {
    **{status: (status, PAGE) for status in (403, 404, 429, 502, 503, 504)},
    **{f"JSON {status}": (status, OTHER_JSON) for status in (500, 504, 522)},
    **{f"detail {status}": (status, DOCLINGS_FORM) for status in (500, 504, 522)},
    "maintenance": (200, PAGE),
    "plain page": (200, ("text/plain", SECRETS)),
}
BREAKS_CALLS = {"down", "cut off", "resets", "vanished", *PROXY_ANSWERS} - {403, 429}


class Network(httpx.AsyncBaseTransport):
    def __init__(self, world, server):
        self._world, self._docling, self._server = world, world.docling, server

    async def handle_async_request(self, request):
        await trio.lowlevel.checkpoint()
        docling, path = self._docling, request.url.path
        call = Call(self._world, request)
        if path in HEALTH_ROUTES:
            if self._world.scenery.hides_health:
                return respond(503, PAGE)
        elif request.method == "POST":
            call.head = await anext(call.chunks, b"")
            call.visit = VISIT.get() if NAME.encode() in call.head else None
            docling.note_sending(call.visit, is_the_copy=b'.html"' in call.head)
        elif work := docling.tasks.get(path.rpartition("/")[2]):
            call.visit, call.work = work.visit, work

        if spell := docling.during(*BREAKS_CALLS, 403, 429):
            return await call.meet(spell.what)
        if call.head and (spell := docling.during("submits 500", "submits 502")):
            return call.swallow(int(spell.what[-3:]), PAGE)
        if call.head and not call.visit and self._world.scenery.trials == "refused":
            return respond(403, PAGE)
        if call.head and not call.visit and self._world.scenery.trials == "hang":
            await trio.sleep_forever()
        if call.head and call.visit and call.visit.answer.what == "blocked":
            call.fail()
            return respond(403, PAGE)
        return respond(200) if path in HEALTH_ROUTES else await self._server.serve(call)


class Call:
    """One request, and the ways in which it can go wrong."""

    def __init__(self, world, request):
        self.request, self.chunks = request, aiter(request.stream)
        self.head = b""  # of a form with a document
        self.visit = self.work = None  # no visit, if the document is the adapter's own
        self._world = world

    async def meet(self, spell):
        if spell == "down" and self._world.scenery.has_proxy:
            spell = 503
        if spell in {403, 429}:
            self.fail(heard=spell)
            return respond(spell, PAGE)
        if spell in PROXY_ANSWERS:
            return self.swallow(*PROXY_ANSWERS[spell])
        if spell == "vanished" and self.head and self.work:
            self.lose()
            await self.stall(KEEP_ALIVE_SECONDS)
        elif spell == "vanished":
            await self.stall(self.request.extensions["timeout"]["connect"] or FOREVER)
            self.fail(heard="vanished")
            raise httpx.ConnectTimeout(SECRETS)
        elif spell != "resets" and not (self.head and self.work):
            self.fail(heard="refused")
            raise httpx.ConnectError(SECRETS)
        else:
            self.lose()
        raise httpx.ReadError(SECRETS)

    def swallow(self, status, form=DOCLINGS_FORM):
        self.lose()
        if self.visit:
            self.visit.pretended.add(status)
            is_counted = self.head and not self.visit.was_sent_into_an_outage
            if is_counted and not self.work and status != 400:  # 400 is Atlas's own
                self.visit.losses[-1] = "on the way"
        return respond(status, form)

    def lose(self):
        """The call fails, and takes with it the document that it may carry."""
        self.fail()
        if self.head and self.visit:
            self._world.docling.lose(self.visit)
            if self.visit.was_sent_into_an_outage:  # which must cost it nothing
                self.visit.losses.pop()

    def fail(self, heard=None):
        self._world.docling.note_failed_call(self.visit)
        if self.visit and heard and self.head:
            self.visit.heard.append(heard)

    async def take_seconds(self, seconds):
        """The call fails if the adapter does not wait that long."""
        if self.visit:
            self.visit.was_stalled = True
        try:
            await trio.sleep(seconds)
        except trio.Cancelled:
            self.fail()
            raise

    async def stall(self, seconds=FOREVER):
        """A result gets longer for its first byte each time."""
        began, fetches = trio.current_time(), len(self.visit.fetches) if self.visit else 0
        try:
            await self.take_seconds(seconds)
            self.fail()
        finally:
            is_in_time = (
                trio.current_time() <= began + STALL_SECONDS * 2 ** max(fetches - 1, 0) + ROUNDING
            )
            is_kernels = seconds == KEEP_ALIVE_SECONDS
            self._world.require(is_in_time or is_kernels, "a stall is broken off")


def respond(status, form=DOCLINGS_FORM, **headers):
    headers = {name.replace("_", "-"): str(value) for name, value in headers.items() if value}
    headers["Content-Type"] = form[0]
    return httpx.Response(status, headers=headers, stream=Body(form[1].encode()))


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
