"""Runs the bundle check on a zip in memory."""

import errno
import io
import zipfile

from trio_adapter import metrics
from trio_adapter.bundle.check import check_and_mend
from trio_adapter.settings import Settings

DEFAULTS = Settings()


class Handle(io.RawIOBase):
    """One of several on the same bytes, each with a position of its own."""

    def __init__(self, file):
        self._file, self._position = file, 0

    def readable(self):
        return True

    writable = seekable = readable

    def _at_position(self, operation, *arguments):
        self._file.seek(self._position)
        result = operation(*arguments)
        self._position = self._file.tell()
        return result

    def seek(self, offset, whence=io.SEEK_SET):
        self._file.seek(self._position)
        if self._file.seek(0, whence) + offset < 0:
            raise OSError(errno.EINVAL, "")  # as a file does
        return self._at_position(self._file.seek, offset, whence)

    def readinto(self, buffer):
        return self._at_position(self._file.readinto, buffer)

    def write(self, data):
        return self._at_position(self._file.write, data)

    def truncate(self, size=None):
        return self._at_position(self._file.truncate, size)


def _counts():
    samples = metrics.RECOVERIES.collect()[0].samples
    return {each.labels["outcome"]: each.value for each in samples if each.name.endswith("_total")}


def outcome_of(opener, checkpoint=lambda: None, **settings):
    """The one outcome that was counted, if any."""
    before = _counts()
    check_and_mend(DEFAULTS.model_copy(update=settings), opener, checkpoint)
    counted = [each for each, count in _counts().items() for _ in range(int(count - before[each]))]
    assert len(counted) <= 1
    return counted[0] if counted else None


def mend(bundle, file_type=io.BytesIO, **options):
    """The new bundle, and the outcome."""
    file = file_type(bundle)
    outcome = outcome_of(lambda: Handle(file), **options)
    return file.getvalue(), outcome


def json_of(bundle):
    return zipfile.ZipFile(io.BytesIO(bundle)).read("a.json")


def recovered(bundle, **options):
    """The new bundle, which must be a valid DoclingDocument that needs no second pass."""
    from docling_core.types.doc import DoclingDocument

    mended, outcome = mend(bundle, **options)
    assert outcome in {"recovered", "not_needed"}
    DoclingDocument.model_validate_json(json_of(mended))
    assert mend(mended, **options) == (mended, "not_needed")
    return mended
