"""Takes one document through the steps of a job, outside the adapter's spool."""

import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import click
import trio

from trio_adapter.causes import errors
from trio_adapter.causes.errors import SetupError
from trio_adapter.causes.notices import Notice
from trio_adapter.commands.doctor.real_reason import with_real_reason
from trio_adapter.commands.doctor.setup import ENDPOINT, without_waiting
from trio_adapter.jobs.job import Job
from trio_adapter.jobs.lifecycle import produce_result
from trio_adapter.jobs.preparers import open_preparers
from trio_adapter.jobs.steps import Steps
from trio_adapter.patience import patience_with
from trio_adapter.settings import Settings
from trio_adapter.spool.disk import DiskSpool
from trio_adapter.upstream.kinds import open_upstream
from trio_adapter.upstream.protocol import Document
from trio_adapter.web.intake import safe_name

LOCAL_SECONDS = 120


async def check_local(settings: Settings) -> str:
    settings = settings.model_copy(update={"inference_timeout_seconds": LOCAL_SECONDS})
    outcome = await _convert(settings, "trial.md", b"# Doctor\n\nA trial document.\n")
    if isinstance(outcome, errors.Failure):
        advice = f"the local Docling does not work. Reinstall the extra, or set {ENDPOINT}"
        raise SetupError(advice + _own_words(outcome, settings))
    return "the local Docling converts" + _warnings(outcome[1])


async def check_file(file: Path, settings: Settings) -> str:
    try:
        async with await trio.open_file(file, "rb") as opened:
            content = await opened.read(settings.max_file_size + 1)
    except OSError as error:
        raise SetupError(str(error.strerror)) from None
    if not 0 < len(content) <= settings.max_file_size:
        raise SetupError((errors.UploadTooLarge if content else errors.EmptyFile).message)
    name = safe_name(click.format_filename(file.name).encode())
    outcome = await _convert(settings, name, content)
    if isinstance(outcome, errors.Failure):
        raise SetupError(outcome.message + _own_words(outcome, settings))
    size, notices = outcome
    return f"it converts, to a zip of {size} bytes" + _warnings(notices)


def _warnings(notices: list[Notice]) -> str:
    return "".join(f"\n      warning: {notice.sentence}" for notice in notices)


async def _convert(
    settings: Settings, name: str, content: bytes
) -> tuple[int, list[Notice]] | errors.Failure:
    """The size of the result and what it lacks, or why there is none."""
    settings = without_waiting(settings)
    with TemporaryDirectory() as root:
        job = Job(DiskSpool(Path(root)).new_folder(), on_move=lambda *_: None)
        document = Document(name, job.folder.upload, [])
        async with open_upstream(settings) as upstream, open_preparers(settings) as preparers:
            steps = Steps(settings, preparers, upstream)
            try:
                await job.folder.create()
                await job.folder.upload.write(0, [content])
                job.accept(abandon_after=0)
                async with with_real_reason(upstream, document):
                    await produce_result(steps, job, document, patience_with(settings, False))
            except errors.Failure as failure:
                return failure
    return job.folder.result.size, job.notices


def _own_words(failure: errors.Failure, settings: Settings) -> str:
    """A server may quote the request, and a document's text must not act on the terminal."""
    words = failure.detail.strip()
    if settings.token:
        for spelling in {settings.token, json.dumps(settings.token)[1:-1], quote(settings.token)}:
            words = words.replace(spelling, "<token>")
    words = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", words)
    return words and "\n      Docling says: " + words.replace("\n", "\n        ")
