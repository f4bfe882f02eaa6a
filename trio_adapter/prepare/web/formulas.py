"""Writes MathML as LaTeX. Docling runs all of its signs together, and makes 12 of a half."""

from itertools import zip_longest

from trio_adapter.prepare.web.tree import Element, Text, tour

# By a structure, what stands before, between and after its arguments.
_PUNCTUATION = {
    "mfrac": [r"\frac{", "}{", "}"],
    "msqrt": [r"\sqrt{", "}"],
    "mroot": ["{", "}^{1/", "}"],
    **{name: ["", "^{", "}"] for name in ("msup", "mover")},
    **{name: ["", "_{", "}"] for name in ("msub", "munder")},
    **{name: ["", "_{", "}^{", "}"] for name in ("msubsup", "munderover")},
}
_SEPARATORS = {"mtable": r" \\ ", "mtr": " & ", "mfenced": ", "}
_UNSEEN = {"annotation", "annotation-xml", "mphantom"}


def write_as_latex(page: Element) -> None:
    for formula in page.elements("math"):
        latex = " ".join((_stated(formula) or _derived(formula)).split())
        formula.name, formula.children = "span", [Text(f"${latex}$" if latex else "")]


def _stated(formula: Element) -> str:
    """Most formulas were made from LaTeX, and still hold it."""
    for note in formula.elements("annotation"):
        if note.get("encoding") == "application/x-tex":
            return "".join(text.value for text in note.texts())
    return ""


def _derived(formula: Element) -> str:
    arguments: list[list[str]] = [[]]  # of each element that is open
    for node, is_closing in tour(formula, skipping=_UNSEEN):
        if isinstance(node, Text):
            arguments[-1] += filter(None, [node.value.strip()])
        elif is_closing:
            latex = _laid_out(node.name, arguments.pop())
            arguments[-1].append(latex)
        else:
            arguments.append([])
    return arguments[0][0]


def _laid_out(name: str, arguments: list[str]) -> str:
    if name not in _PUNCTUATION:
        return _SEPARATORS.get(name, " ").join(arguments)
    *before, end = _PUNCTUATION[name]
    pairs = zip_longest(before, arguments, fillvalue="")
    return "".join(sign + argument for sign, argument in pairs) + end
