"""The signs of checkboxes, and what the characters of symbol fonts stand for."""

from functools import lru_cache

TICKED, EMPTY = "☒", "☐"
CHECKBOXES = {TICKED, EMPTY, "☑"}  # which, unlike other bullets, say something

# The boxes, ticks and arrows of the symbol fonts, by their codes.
_SYMBOLS = {
    "wingdings": {
        **dict.fromkeys([0x6F, 0x70, 0x71, 0x72, 0xA8], EMPTY),
        **dict.fromkeys([0x78, 0xFD, 0xFE], TICKED),
        **dict.fromkeys([0xDF, 0xE7], "←"),
        **dict.fromkeys([0xE0, 0xE8], "→"),
        0xFB: "✗",
        0xFC: "✓",
    },
    "wingdings 2": {
        **dict.fromkeys([0x2A, 0xA3], EMPTY),
        **dict.fromkeys([0x51, 0x52, 0x53, 0x54], TICKED),
        0x4F: "✗",
        0x50: "✓",
    },
}
# Those of the font named Symbol, in rows that start at these codes.
_GREEK_AND_MATHEMATICS = {
    0x20: " !∀#∃%&∋()∗+,−./0123456789:;<=>?",  # noqa: RUF001
    0x40: "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
    0x61: "αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",  # noqa: RUF001
    0xA2: "′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…",  # noqa: RUF001
    0xC4: "⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑",  # noqa: RUF001
}
_PRIVATE_CODES = 0xF000  # where Word may put the characters of a symbol font


def signs_of(font: str | None) -> dict[int, str]:
    return _with_private_codes(_SYMBOLS.get((font or "").lower(), {}))


@lru_cache
def characters_of(font: str | None) -> dict[int, str]:
    """Its signs or its letters. In Symbol, what is stored as "5 mg" may be micrograms."""
    if (font or "").lower() != "symbol":
        return signs_of(font)
    rows = _GREEK_AND_MATHEMATICS.items()
    return _with_private_codes(dict(pair for start, row in rows for pair in enumerate(row, start)))


def private_characters_of(font: str | None) -> dict[int, str]:
    return {code: each for code, each in characters_of(font).items() if code >= _PRIVATE_CODES}


def _with_private_codes(signs: dict[int, str]) -> dict[int, str]:
    return signs | {_PRIVATE_CODES + code: sign for code, sign in signs.items()}
