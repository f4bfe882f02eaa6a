"""What stays wrong, as neither the file's own markup nor Docling's JSON shows the truth.

Each has a sample that must still go wrong, and words that must stand in the manual.
"""

from typing import NamedTuple


class Known(NamedTuple):
    name: str
    content: bytes
    indexed: str
    in_manual: str


KNOWN = {
    "cut word": Known(
        "a.html",
        b'<p>un<a href="/a">believ</a><b class="x">able</b></p>',
        "un believ able",
        "A word stays cut at a link",
    ),
    "lines of a style sheet": Known(
        "a.html",
        b"<style>span { display: block }</style><p><span>oak</span><span>elm</span></p>",
        "oakelm",
        "sets on separate lines can run together",
    ),
    "hidden by a style sheet": Known(
        "a.html",
        b'<style>.x { display: none }</style><p class="x">Draft</p>',
        "Draft",
        "Text that only a style sheet hides is indexed",
    ),
    "raised in LaTeX": Known(
        "a.tex",
        rb"\documentclass{article}\begin{document}10\textsuperscript{5}\end{document}",
        "105",
        "Raised text runs on in LaTeX",
    ),
}
