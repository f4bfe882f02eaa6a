"""Runs the bundle check on a zip in memory."""

import io
import zipfile
from itertools import count

from tests.harness.disk import Handle
from trio_adapter import metrics
from trio_adapter.bundle.check import check_and_mend
from trio_adapter.settings import Settings

DEFAULTS = Settings()


class Cancelled(BaseException):
    """As Trio's is."""


def cancelling_after(allowed):
    calls = count()

    def checkpoint():
        if next(calls) == allowed:
            raise Cancelled

    return checkpoint


def _counts():
    samples = metrics.RECOVERIES.collect()[0].samples
    return {each.labels["outcome"]: each.value for each in samples if each.name.endswith("_total")}


def outcome_of(opener, checkpoint=lambda: None, **settings):
    """The one outcome that was counted, if any."""
    before = _counts()
    check_and_mend(DEFAULTS.model_copy(update=settings), opener, checkpoint)
    counted = [each for each, now in _counts().items() for _ in range(int(now - before[each]))]
    assert len(counted) <= 1
    return counted[0] if counted else None


def mend(bundle, handle=Handle, **options):
    """The new bundle, and the outcome."""
    content = bytearray(bundle)
    outcome = outcome_of(lambda: handle(content), **options)
    return bytes(content), outcome


def notices_for(bundle, **settings):
    content = bytearray(bundle)
    given = DEFAULTS.model_copy(update=settings)
    return check_and_mend(given, lambda: Handle(content), lambda: None)


def json_of(bundle):
    return zipfile.ZipFile(io.BytesIO(bundle)).read("a.json")


def recovered(bundle, validates=True, **options):
    """The new bundle, which must be a valid DoclingDocument that needs no second pass."""
    from docling_core.types.doc import DoclingDocument

    mended, outcome = mend(bundle, **options)
    assert outcome in {"recovered", "not_needed"}
    if validates:  # docling-core refuses a schema that is newer than its own
        DoclingDocument.model_validate_json(json_of(mended))
    assert mend(mended, **options) == (mended, "not_needed")
    return mended
