"""The signs of checkboxes, and the characters of symbol fonts that stand for them."""

TICKED, EMPTY = "☒", "☐"
CHECKBOXES = {TICKED, EMPTY, "☑"}  # which, unlike other bullets, say something

# The boxes and ticks of the symbol fonts, by their codes.
_SYMBOLS = {
    "wingdings": {
        **dict.fromkeys([0x6F, 0x70, 0x71, 0x72, 0xA8], EMPTY),
        **dict.fromkeys([0x78, 0xFD, 0xFE], TICKED),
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
_PRIVATE_CODES = 0xF000  # where Word may put the characters of a symbol font


def signs_of(font: str | None) -> dict[int, str]:
    signs = _SYMBOLS.get((font or "").lower(), {})
    return signs | {_PRIVATE_CODES + code: sign for code, sign in signs.items()}
