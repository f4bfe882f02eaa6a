"""Checks that a docling-serve knows the options that it is sent, and can convert with them."""

from contextlib import suppress
from difflib import get_close_matches
from typing import Any, cast

from trio_adapter.causes import errors
from trio_adapter.causes.errors import SetupError
from trio_adapter.commands.doctor.setup import setback_of, without_waiting
from trio_adapter.settings import Settings
from trio_adapter.units import MIB
from trio_adapter.upstream.docling_serve import DoclingServe
from trio_adapter.upstream.kinds import open_upstream
from trio_adapter.upstream.outages.facts import object_in
from trio_adapter.upstream.protocol import Setback
from trio_adapter.upstream.remote import TRIAL, Remote
from trio_adapter.upstream.serve_options import AS_ZIP, options_for

OPTIONS = "DOCLING_ADAPTER_UPSTREAM_OPTIONS"
LONGEST_SCHEMA = 16 * MIB


async def check_names(settings: Settings) -> str:
    """The server ignores an option that it does not know, so only its schema can tell."""
    known = await _known_options(settings)
    if known is None:
        return "Docling shows no OpenAPI schema, so their names were not checked"
    if unknown := [name for name in dict(settings.adapter_upstream_options) if name not in known]:
        named = ", ".join(_with_a_suggestion(name, known) for name in unknown)
        raise SetupError(f"Docling ignores {named}. Change {OPTIONS}")
    if unknown := [name for name, _ in options_for(TRIAL) if name not in known]:
        return (
            "Docling knows yours\n"
            f"      warning: It ignores the adapter's {', '.join(unknown)}. Upgrade docling-serve"
        )
    return "Docling knows them all"


async def check_pipeline(settings: Settings) -> str:
    """The server sets up its models for any document, so the trial shows if one is missing."""
    fact = await setback_of(_convert_the_trial, settings)
    if fact is None:
        return "it converts the trial document"
    if fact.cause is errors.OptionRejected:
        raise SetupError(f"Docling rejects a value. Change {OPTIONS}")
    if fact.cause in (errors.CouldNotConvert, errors.ModelMissing):
        raise SetupError(errors.ModelMissing.message)
    return "not tried, as Docling is busy or still loading its models"


async def _convert_the_trial(remote: Remote) -> None:
    server = cast(DoclingServe, remote)
    await server.wait_for(await server.submit(TRIAL, AS_ZIP))


async def _known_options(settings: Settings) -> list[str] | None:
    async with open_upstream(without_waiting(settings)) as upstream:
        server = cast(DoclingServe, upstream.docling)
        # A proxy or another version may answer with any JSON.
        with suppress(Setback, LookupError, TypeError, AttributeError):
            async with server.call("/openapi.json") as answer:
                schema: Any = object_in(await answer.text(LONGEST_SCHEMA))
            body = schema["paths"][server.SUBMIT_ROUTE]["post"]["requestBody"]
            reference = body["content"]["multipart/form-data"]["schema"]["$ref"]
            return list(schema["components"]["schemas"][reference.split("/")[-1]]["properties"])
    return None


def _with_a_suggestion(name: str, known: list[str]) -> str:
    alike = get_close_matches(name, known, n=1)
    return f"{name} (did you mean {alike[0]}?)" if alike else name
