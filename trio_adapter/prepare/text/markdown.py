"""Keeps Markdown's raised and lowered text. Docling drops the tags, and makes "10 5" of 10^5."""

import re

_CODE = r"^(?: {4}|\t).*|(?P<fence>`{3,}|~{3,})(?s:.*?)(?:(?P=fence)|\Z)|(?P<tick>``?).*?(?P=tick)"
_RAISED = re.compile(
    rf"{_CODE}|<(?P<tag>su[pb])>(?P<text>[^<>\n]+)</(?P=tag)>".encode(), re.MULTILINE
)


def with_raised_text_spelt_out(content: bytes) -> bytes:
    def spelt_out(match: re.Match[bytes]) -> bytes:
        tag, text = match["tag"], match["text"]
        return b"&lt;%s&gt;%s&lt;/%s&gt;" % (tag, text, tag) if tag else match[0]

    return _RAISED.sub(spelt_out, content) if b"</su" in content else content
