"""Office's equations as LaTeX, for the places where Docling does not look for them."""

import re

from trio_adapter.prepare.office.markup import Element, attribute, find, name_of

# Each structure, with the names of its arguments in angle brackets.
_LAYOUTS = {
    "f": r"\frac{<num>}{<den>}",
    "sSup": "<e>^{<sup>}",
    "sSub": "<e>_{<sub>}",
    "sSubSup": "<e>_{<sub>}^{<sup>}",
    "sPre": "{}_{<sub>}^{<sup>}<e>",
    "rad": r"\sqrt[<deg>]{<e>}",
    "func": "<fName> <e>",
    "limLow": "<e>_{<lim>}",
    "limUpp": "<e>^{<lim>}",
    "bar": r"\overline{<e>}",
    "nary": "_{<sub>}^{<sup>} <e>",
}
_EMPTY_ARGUMENTS = {"_{}": "", "^{}": "", r"\sqrt[]": r"\sqrt"}
_SEPARATORS = {"m": r" \\ ", "eqArr": r" \\ ", "mr": " & "}


def as_latex(element: Element) -> str:
    name = name_of(element)
    if name == "t":
        return element.text or ""
    children = [child for child in element.iterchildren("{*}*") if name_of(child)[-2:] != "Pr"]
    pieces = [as_latex(child) for child in children]
    if name == "d":
        inner = _sign(element, "sepChr", "|").join(pieces)
        return _sign(element, "begChr", "(") + inner + _sign(element, "endChr", ")")
    if name == "acc":
        return "".join(pieces) + _sign(element, "chr", "\N{COMBINING CIRCUMFLEX ACCENT}")
    if name in _LAYOUTS:
        operator = _sign(element, "chr", "∫") if name == "nary" else ""
        return operator + _filled(
            _LAYOUTS[name], dict(zip(map(name_of, children), pieces, strict=True))
        )
    return _SEPARATORS.get(name, "").join(pieces)


def _sign(structure: Element, name: str, default: str) -> str:
    stated = attribute(find(structure, f"{name_of(structure)}Pr/{name}"), "val")
    return default if stated is None else stated


def _filled(layout: str, arguments: dict[str, str]) -> str:
    text = re.sub(r"<(\w+)>", lambda name: arguments.get(name[1], ""), layout)
    for empty, instead in _EMPTY_ARGUMENTS.items():
        text = text.replace(empty, instead)
    return text
