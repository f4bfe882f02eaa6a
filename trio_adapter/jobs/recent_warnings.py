"""What recent results lacked, for a client that has the file but never saw its task."""

from collections import OrderedDict

from trio_adapter.causes import errors
from trio_adapter.causes.notices import Notice

MOST_FILES = 10_000


class RecentWarnings:
    def __init__(self) -> None:
        self._by_fingerprint: OrderedDict[str, tuple[str, ...]] = OrderedDict()  # oldest first

    def keep(self, fingerprint: str, notices: list[Notice]) -> None:
        # Sentences, since a notice may list thousands of pages.
        self._by_fingerprint[fingerprint] = tuple(notice.sentence for notice in notices)
        self._by_fingerprint.move_to_end(fingerprint)
        if len(self._by_fingerprint) > MOST_FILES:
            self._by_fingerprint.popitem(last=False)

    def find(self, fingerprint: str) -> tuple[str, ...]:
        if fingerprint not in self._by_fingerprint:
            raise errors.UnknownFile
        return self._by_fingerprint[fingerprint]
