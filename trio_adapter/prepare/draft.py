"""A document on its way through the edits."""

from dataclasses import dataclass, field

from trio_adapter.causes.notices import Lack


@dataclass
class Draft:
    """An edit replaces `content`, and `suffix` too if the format changes. One that finds nothing
    to mend leaves both alone, and the file then goes to Docling byte for byte.
    """

    suffix: str  # in lower case, without the dot
    content: bytes
    keeps_hidden: bool = False  # rows and columns: DOCLING_ADAPTER_RECOVER_TEXT=all
    is_for_local: bool = False  # whose limits are best applied before any work is spent
    lacks: list[Lack] = field(default_factory=list)  # what will not be indexed
