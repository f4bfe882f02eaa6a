"""Turns bytes into text."""

import chardet

from trio_adapter.causes import errors


def text_of(content: bytes) -> str:
    guess = chardet.detect(
        content,
        max_bytes=len(content),  # the first letter beyond ASCII may come late
        prefer_superset=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
    )
    try:
        return content.decode(guess["encoding"] or "utf-8")
    except UnicodeDecodeError as error:
        raise errors.UnknownEncoding(detail=str(error)) from None
