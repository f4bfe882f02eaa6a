"""The edits of this package, by suffix."""

from collections.abc import Callable

from trio_adapter.prepare.draft import Draft

BY_SUFFIX: dict[str, Callable[[Draft], None]] = {}
