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
    warnings: tuple[str, ...]

    @property
    def has_ended(self) -> bool:
        return self.state not in {"pending", "started"}


def status_in(response: httpx.Response) -> Status:
    with suppress(ValueError, LookupError, TypeError):
        if response.status_code == 200:
            body = response.json()
            return Status(
                body["task_id"],
                body["task_status"],
                body["task_position"],
                body["error_message"],
                tuple(map(str, body.get("warnings", ()))),
            )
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
