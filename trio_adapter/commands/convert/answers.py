"""What the adapter's answers mean."""

import re
from contextlib import suppress
from dataclasses import dataclass

import httpx


class NotConverted(Exception):
    """The cause, as a sentence."""


@dataclass(frozen=True)
class Status:
    task_id: str
    state: str
    place_in_queue: int | None
    cause: str | None

    @property
    def has_ended(self) -> bool:
        return self.state not in {"pending", "started"}


def status_in(response: httpx.Response) -> Status:
    with suppress(ValueError, LookupError, TypeError):
        if response.status_code == 200:
            body = response.json()
            keys = "task_id", "task_status", "task_position", "error_message"
            return Status(*(body[key] for key in keys))
    raise refusal_in(response)


def slots_in(metrics_page: str) -> int | None:
    found = re.search(r"^docling_adapter_slots (\d+)", metrics_page, re.MULTILINE)
    return int(found[1]) if found else None


def refusal_in(response: httpx.Response) -> NotConverted:
    with suppress(ValueError, LookupError, TypeError):
        return NotConverted(f"{response.json()['detail']} (HTTP {response.status_code})")
    return no_adapter(response)


def no_adapter(response: httpx.Response) -> NotConverted:
    return NotConverted(f"That URL is no adapter (HTTP {response.status_code}). Check --url.")
