"""Which image a picture shows, if it has one that LightRAG can use."""

import re
from collections.abc import Callable, Hashable

from trio_adapter.bundle.long_json.edits import DELETE
from trio_adapter.bundle.long_json.values import Stretch
from trio_adapter.bundle.recovery.document import Document, Node
from trio_adapter.stand_ins import NO_CAPTION, PICTURE_LINK
from trio_adapter.units import KIB

_LINK = re.compile(PICTURE_LINK.format(kind=r"(\w+)", width=r"(\d{1,9})", height=r"(\d{1,9})"))
# A short link is copied into the edits, which must all fit in memory. A long one stays in the text.
_MOST_COPIED = 1536 * KIB


class Images:
    def __init__(self, file_at: Callable[[str], Hashable]) -> None:
        """`file_at` gives a URI's file in the zip as a value that its copies share, or None."""
        self._file_at = file_at
        self._copied = 0

    @property
    def has_left_some_out(self) -> bool:
        return self._copied > _MOST_COPIED

    def of(self, picture: Node) -> Hashable:
        """None without an image. Two pictures get equal values only if they show the same one."""
        uri = (picture.item.get("image") or {}).get("uri") or ""
        opening = _opening(uri)
        is_embedded = opening.startswith("data:") and ";base64" in opening.partition(",")[0]
        if is_embedded or opening.startswith(("http://", "https://")):
            return "uri", hash(uri)  # An embedded image is too long to keep.
        return self._file_at(opening)

    def take_from_caption(self, document: Document, picture: Node) -> Hashable:
        """Like `of`, for an image that `prepare/` has sent as the link on a picture's caption."""
        for caption in document.linked(picture, "captions"):
            uri = caption.item.get("hyperlink") or ""
            if not (stated := _LINK.match(_opening(uri))):
                continue
            document.update(caption, hyperlink=DELETE)
            if caption.text == NO_CAPTION:
                document.reach(caption)
                document.update(caption, text="", orig="")
            self._copied += len(uri) if isinstance(uri, str) else 0
            if isinstance(uri, Stretch) or not self.has_left_some_out:
                size = {"width": int(stated[2]), "height": int(stated[3])}
                image = {"mimetype": f"image/{stated[1]}", "dpi": 72, "size": size, "uri": uri}
                document.update(picture, image=image)
                return "uri", hash(uri)
        return None


def _opening(uri: str | Stretch) -> str:
    return uri.opening if isinstance(uri, Stretch) else uri
