"""Asks the adapter what a file's result lacks, since LightRAG keeps no warnings."""

import time
from collections.abc import Callable
from contextlib import suppress

import httpx

from trio_adapter.commands.urls import without_password

REST_SECONDS = 60


class Adapter:
    def __init__(self, http: httpx.Client, say: Callable[[str], None]) -> None:
        self._http = http
        self._say = say
        self._rests_until = 0.0

    def check(self) -> None:
        """LightRAG may reach an adapter that we do not, so the files are sent in any case."""
        with suppress(httpx.RequestError, ValueError):
            if self._http.get("/health").json() == {"status": "healthy"}:
                return
        url = without_password(self._http.base_url)
        self._say(f"No adapter answers at {url}, so warnings may stay unknown. Check --adapter.")

    def warnings_for(self, fingerprint: str) -> list[str] | None:
        """None if it does not know, or does not answer."""
        if time.monotonic() < self._rests_until:
            return None
        try:
            answer = self._http.get(f"/v1/warnings/{fingerprint}").json()
            return [str(sentence) for sentence in answer["warnings"]]
        except httpx.TimeoutException:  # waiting this long for every file would stall the run
            self._rests_until = time.monotonic() + REST_SECONDS
            return None
        except (httpx.RequestError, ValueError, LookupError, TypeError):
            return None
