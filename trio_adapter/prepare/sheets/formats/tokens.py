"""Cuts the code of a number format into sections, and those into tokens."""

import re

_TOKEN = re.compile(
    r"""
      "[^"]*" | [\\_*]. | \[[^]]*]      # quoted text, an escape or padding, brackets
    | general | am/pm | a/p | 上午/下午 | e[+-]
    | y+ | m+ | d+ | h+ | s+ | .
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_HARMLESS_BRACKETS = re.compile(
    r"\[(black|blue|cyan|green|magenta|red|white|yellow|color ?\d+|[<>=].*)]", re.IGNORECASE
)


class NotUnderstoodError(Exception):
    pass


def sections_of(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        elif token[0] == "*" and sections[-1][-1:] in (["-"], ["\\-"]):
            continue  # The fill would part a minus from its number.
        else:
            sections[-1].append(token)
    return sections


def literal(token: str) -> str:
    """What a token shows that stands for no part of the value."""
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]  # a currency's sign, and then a locale
    if _HARMLESS_BRACKETS.fullmatch(token):
        return ""
    if token[0] == "[":
        raise NotUnderstoodError
    return {'"': token[1:-1], "\\": token[1:], "_": " ", "*": " "}.get(token[0], token)
