"""LightRAG's API for documents. Every call but an upload waits for a LightRAG that restarts."""

import itertools
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, BinaryIO
from urllib.parse import quote

import click
import h11
import httpx

from trio_adapter.commands.for_lightrag import FURTHER_SUFFIXES
from trio_adapter.commands.load import reasons
from trio_adapter.commands.load.catalog import UNDER_WAY, Catalog, Document
from trio_adapter.commands.load.names import suffix_of
from trio_adapter.commands.load.reasons import Refused
from trio_adapter.commands.urls import without_password

OUTAGE_SECONDS = 10 * 60
PAUSE_SECONDS = 1.0
LONGEST_RETRY_AFTER = 60
LONGEST_DETAIL = 300
PAGE_SIZE = 200  # the most that it allows
PROXY_ERRORS = {502, 503, 504}
WAITING = "Waiting for LightRAG to finish its other work."


class NotNow(Exception):
    """LightRAG scans, deletes or is full, and will take the upload later."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


class Unanswered(Exception):
    """LightRAG may or may not have the upload. Only its catalog can tell."""


class LightRag:
    def __init__(self, http: httpx.Client, say: Callable[[str], None]) -> None:
        self._http = http
        self._say = say
        self._url = without_password(http.base_url)
        self._refused_suffixes: set[str] = set()
        self.outages = 0

    def check(self) -> None:
        """A wrong address or key must not be taken for a restart."""
        try:
            response = self._http.get("/documents/status_counts")
        except (httpx.RequestError, UnicodeError) as error:  # the latter is for a bad host name
            raise click.ClickException(
                f"No answer from LightRAG at {self._url} ({type(error).__name__})."
                " Start it, or check --url."
            ) from None
        self._field(response, "status_counts")

    def catalog(self) -> Catalog:
        return Catalog(self._every_document())

    def names_under_way(self) -> set[str]:
        """Of the newest page only, so that a long queue of someone else's costs nothing."""
        page = self._page(status_filters=UNDER_WAY, sort_field="created_at", sort_direction="desc")
        return {document.name for document in page}

    def tracked(self, track_id: str) -> list[Document]:
        response = self._ask("GET", f"/documents/track_status/{quote(track_id, safe='')}")
        return [Document.of(row) for row in self._field(response, "documents")]

    def is_idle(self) -> bool:
        response = self._ask("GET", "/documents/pipeline_status")
        if self._field(response, "busy"):
            return False
        status = response.json()
        return not status.get("scanning") and not status.get("pending_enqueues")

    def wait_until_it_answers(self) -> None:
        self._page()

    def wait_until_idle(self) -> None:
        for looks in itertools.count():
            if self.is_idle():
                return
            if looks == 5:
                self._say(WAITING)
            time.sleep(PAUSE_SECONDS)

    def check_type(self, name: str) -> None:
        """It refuses a type only when it has the whole file, which may be a long film."""
        if (suffix := suffix_of(name)) in self._refused_suffixes:
            is_readable = suffix in FURTHER_SUFFIXES
            raise Refused(reasons.UNROUTED_TYPE if is_readable else reasons.UNKNOWN_TYPE)

    def upload(self, name: str, content: BinaryIO) -> str:
        """Returns the track ID."""
        try:
            response = self._http.post("/documents/upload", files={"file": (name, content)})
        except h11.LocalProtocolError:
            raise Refused(reasons.CHANGING) from None
        except httpx.RequestError as error:
            raise Unanswered(f"The upload got no answer ({type(error).__name__}).") from None
        self._require_access(response)
        if response.is_success:
            return str(self._field(response, "track_id"))
        detail = _detail_of(response)
        if response.status_code in PROXY_ERRORS:
            raise Unanswered(detail)
        if detail.startswith("Unsupported file type"):
            self._refused_suffixes.add(suffix_of(name))
            self.check_type(name)
        # A 409 has three meanings, which only its words tell apart.
        if detail.startswith("Input directory already contains"):
            raise Refused(reasons.LEFTOVER)
        if response.status_code in {409, 429} and "already contains" not in detail:
            raise NotNow(_pause_asked_in(response))
        raise Refused(reasons.of_message(detail))

    def delete(self, ids: Sequence[str]) -> bool:
        """False if it is busy. With the files goes what it has cached of their parsing."""
        order = {"doc_ids": ids, "delete_file": True}
        response = self._ask("DELETE", "/documents/delete_document", json=order)
        if self._field(response, "status") == "busy":
            self._say(WAITING)
            time.sleep(PAUSE_SECONDS)
            return False
        self.wait_until_idle()
        return True

    def resume(self) -> None:
        """After a restart it leaves its queue alone until it is told to go on."""
        self._say("Telling LightRAG to go on with its unfinished documents.")
        self._ask("POST", "/documents/reprocess_failed")
        time.sleep(PAUSE_SECONDS)  # it answers before it starts

    def take_up_leftovers(self) -> None:
        self.wait_until_idle()  # or it would skip the scan
        self._ask("POST", "/documents/scan")
        self.wait_until_idle()

    def _every_document(self) -> Iterator[Document]:
        for number in itertools.count(1):
            # In any other order, a document that is at work would move between the pages.
            page = self._page(page=number, sort_field="id", sort_direction="asc")
            yield from page
            if len(page) < PAGE_SIZE:
                return

    def _page(self, **query: object) -> list[Document]:
        response = self._ask("POST", "/documents/paginated", json={"page_size": PAGE_SIZE} | query)
        return [Document.of(row) for row in self._field(response, "documents")]

    def _ask(self, method: str, path: str, json: object = None) -> httpx.Response:
        give_up = time.monotonic() + OUTAGE_SECONDS
        for attempts in itertools.count(1):
            with suppress(httpx.RequestError):
                response = self._http.request(method, path, json=json)
                if not response.is_server_error and response.status_code != 429:
                    return response
            if attempts == 2:  # the first may only have met a connection that was closing
                self.outages += 1
                self._say(f"Waiting for LightRAG at {self._url}, which has stopped answering.")
            if time.monotonic() > give_up:
                break
            time.sleep(PAUSE_SECONDS)
        raise click.ClickException("LightRAG has not come back. Start it, and load again.")

    def _field(self, response: httpx.Response, name: str) -> Any:
        self._require_access(response)
        with suppress(ValueError, LookupError, TypeError):
            return response.json()[name]
        raise click.ClickException(
            f"{self._url} does not answer as LightRAG does (HTTP {response.status_code})."
            " Check --url."
        )

    def _require_access(self, response: httpx.Response) -> None:
        if response.status_code in {401, 403}:
            fault = "refused the key" if "X-API-Key" in self._http.headers else "wants a key"
            raise click.ClickException(
                f"LightRAG {fault}. Set LIGHTRAG_API_KEY to its own, or unset that"
                " and give its .env as --env-file."
            )


def _detail_of(response: httpx.Response) -> str:
    with suppress(ValueError, LookupError, TypeError):
        return str(response.json()["detail"])[:LONGEST_DETAIL]
    return f"The upload was refused with HTTP {response.status_code} {response.reason_phrase}."


def _pause_asked_in(response: httpx.Response) -> float:
    asked = response.headers.get("Retry-After", "")
    seconds = int(asked) if asked.isdecimal() else 0
    return min(max(seconds, PAUSE_SECONDS), LONGEST_RETRY_AFTER)
