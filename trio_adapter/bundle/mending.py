"""Rewrites a checked zip that needs it: with its text recovered, or only what must be mended."""

import time
from collections.abc import Hashable, Iterator
from contextlib import suppress
from zipfile import ZipFile, ZipInfo

from trio_adapter import metrics
from trio_adapter.bundle import zip_files
from trio_adapter.bundle.disguises import Disguises
from trio_adapter.bundle.long_json.source import OverLimit, Source
from trio_adapter.bundle.picture_paths import PicturePaths
from trio_adapter.bundle.recovery.document import NotUnderstood
from trio_adapter.bundle.recovery.images import Images
from trio_adapter.bundle.recovery.plan import Bug, NewJson, OutOfTime, plan
from trio_adapter.bundle.zip_files import DoesNotFit, Limits, content_of, is_at_root
from trio_adapter.causes.notices import Lack, Notice
from trio_adapter.settings import Recovery, Settings
from trio_adapter.spool.folders import Checkpoint, Opener
from trio_adapter.units import KIB, MIB

LIGHTRAG_MOST_INFLATED = 512 * MIB  # by default, from 1.5.7 on
_READING_CHUNK = 64 * KIB  # held by each of a source's cursors
_DEFLATE_LEVELS = (1, 6)  # The first takes a third of the time, and nearly always fits.
_REASONS_TO_SKIP: dict[type[Exception], tuple[str, Lack]] = {  # with the metric's outcome
    NotUnderstood: ("not_understood", Lack.RECOVERY_NOT_UNDERSTOOD),
    OverLimit: ("over_limit", Lack.RECOVERY_OVER_LIMIT),
    DoesNotFit: ("over_limit", Lack.RECOVERY_OVER_LIMIT),
    OutOfTime: ("timed_out", Lack.RECOVERY_TIMED_OUT),
    Bug: ("internal_error", Lack.RECOVERY_BUG),
}


class Mending:
    def __init__(
        self,
        settings: Settings,
        opener: Opener,
        checkpoint: Checkpoint,
        pictures: PicturePaths,
        disguises: Disguises,
    ) -> None:
        self._settings = settings
        self._opener = opener
        self._checkpoint = checkpoint
        self._pictures = pictures
        self._disguises = disguises
        self._must_mend = pictures.need_mending or disguises.are_present
        self.logo_pages: list[int] = []  # one for each logo that recovery has left out

    def mend(self, bundle: ZipFile, document: ZipInfo, recovery_due: float) -> list[Notice]:
        """A recovery that cannot be done costs no document: a notice says why it was skipped."""
        is_rewritten = False
        notices: list[Notice] = []
        if self._settings.adapter_recover_text is not Recovery.OFF:
            try:
                is_rewritten, notices = self._recover_text(bundle, document, recovery_due)
                outcome = "recovered" if is_rewritten else "not_needed"
            except tuple(_REASONS_TO_SKIP) as reason:
                outcome, lack = _REASONS_TO_SKIP[type(reason)]
                error_type = type(reason.__cause__).__name__ if isinstance(reason, Bug) else ""
                notices = [Notice(lack, error_type=error_type)]
            metrics.RECOVERIES.labels(outcome).inc()
        if self._must_mend and not is_rewritten:
            room = self._settings.slot_share
            zip_files.rewrite_in_place(self._opener, self._mended, room, self._checkpoint)
        return notices

    def _recover_text(
        self, bundle: ZipFile, document: ZipInfo, due: float
    ) -> tuple[bool, list[Notice]]:
        """Whether the zip was rewritten, paths and all, and what the new one lacks."""

        # Only the reading of the JSON looks at the time. It is over before the old zip is touched.
        def checkpoint() -> None:
            self._checkpoint()
            if time.monotonic() > due:
                raise OutOfTime

        def file_at(uri: str) -> Hashable:
            name = self._pictures.member_at(uri)
            return name and (bundle.getinfo(name).CRC, bundle.getinfo(name).file_size)

        def chunks() -> Iterator[bytes]:
            return self._disguises.restore_json(content_of(bundle, document, _READING_CHUNK))

        source = Source(chunks, document.file_size, checkpoint)
        wants_notes = self._settings.adapter_recover_text is Recovery.ALL
        images = Images(file_at)
        planned = plan(source, images, wants_notes)
        if not planned:
            return False, []
        self._rewrite(bundle, document, planned.new_json)
        self.logo_pages = planned.logo_pages
        return True, [Notice(Lack.MANY_PICTURES)] if images.has_left_some_out else []

    def _rewrite(self, bundle: ZipFile, document: ZipInfo, new_json: NewJson) -> None:
        def new_content(old: ZipFile, member: ZipInfo) -> Iterator[bytes] | None:
            has_paths = self._pictures.need_mending
            if member.header_offset == document.header_offset:
                return self._pictures.mend_json(new_json()) if has_paths else new_json()
            return self._mended(old, member) if self._must_mend else None

        limits = self._limits(bundle)
        for level in _DEFLATE_LEVELS:
            with suppress(DoesNotFit):
                zip_files.rewrite_if_it_fits(
                    self._opener, new_content, limits, level, self._checkpoint
                )
                return
        raise DoesNotFit

    def _limits(self, bundle: ZipFile) -> Limits:
        settings, inflated = self._settings, self._settings.inflation_limit
        if sum(member.file_size for member in bundle.infolist()) <= LIGHTRAG_MOST_INFLATED:
            inflated = min(inflated, LIGHTRAG_MOST_INFLATED)
        return Limits(settings.slot_share, settings.adapter_max_result_bytes, inflated)

    def _mended(self, bundle: ZipFile, member: ZipInfo) -> Iterator[bytes] | None:
        if is_at_root(member, ".json"):
            return self._pictures.mend_json(
                self._disguises.restore_json(content_of(bundle, member))
            )
        if is_at_root(member, ".md"):
            return self._pictures.mend_markdown(self._disguises.restore(content_of(bundle, member)))
        return None
