"""Which image a picture shows, if it has one that LightRAG can use."""

from collections.abc import Callable, Hashable

from trio_adapter.bundle.long_json.values import Stretch
from trio_adapter.bundle.recovery.document import Node


class Images:
    def __init__(self, file_at: Callable[[str], Hashable]) -> None:
        """`file_at` gives a URI's file in the zip as a value that its copies share, or None."""
        self._file_at = file_at

    def of(self, picture: Node) -> Hashable:
        """None without an image. Two pictures get equal values only if they show the same one."""
        uri = (picture.item.get("image") or {}).get("uri") or ""
        opening = uri.opening if isinstance(uri, Stretch) else uri
        is_embedded = opening.startswith("data:") and ";base64" in opening.partition(",")[0]
        if is_embedded or opening.startswith(("http://", "https://")):
            return "uri", hash(uri)  # An embedded image is too long to keep.
        return self._file_at(opening)
