"""Gives the parser a PDF whose pages each state what is theirs.

For every page the parser goes through all of its resources. Where the pages share them, as
LibreOffice writes it, the time grows with the square of their number. The parser also overlooks a
crop box or a rotation that a page inherits.
"""

import io
import re
from collections.abc import Iterator

import pikepdf
from pikepdf import Dictionary, Object, Stream

from trio_adapter.local.pdf.tolerances import DEEPEST_TREE, MOST_SHARED

_KINDS = ["/XObject", "/Font", "/ExtGState", "/Pattern", "/Shading", "/ColorSpace", "/Properties"]
_NAME = re.compile(rb"/[^\s\0/\[\]<>(){}%]+")
_ESCAPE = re.compile(rb"#([0-9a-fA-F]{2})")


def of(content: bytes) -> bytes | None:
    """None if the file is best read as it is."""
    try:
        with pikepdf.open(io.BytesIO(content), inherit_page_attributes=False) as pdf:
            pages: list[Object] = [page.obj for page in pdf.pages]
            inherited = [_inherit(page, key) for page in pages for key in ("/CropBox", "/Rotate")]
            shares = _share_many_resources(pages)
            if not shares and not any(inherited):
                return None
            for page in pages if shares else []:
                _keep_used_resources(page)
            pdf.save(copy := io.BytesIO(), compress_streams=False, fix_metadata_version=False)
            return copy.getvalue()
    except (pikepdf.PikepdfError, RuntimeError, TypeError, ValueError):  # The parser may cope.
        return None


def holder_of(key: str, node: Object) -> Object:
    """The page or field itself, or the node above it from which it inherits the key."""
    for _ in range(DEEPEST_TREE):
        if key in node or not isinstance(node.get("/Parent"), Dictionary):
            break
        node = node["/Parent"]
    return node


def _inherit(page: Object, key: str) -> bool:
    if key in page or (value := holder_of(key, page).get(key)) is None:
        return False
    page[key] = value
    return True


def _kinds_in(holder: Object) -> Iterator[tuple[str, Object]]:
    resources = holder.get("/Resources")
    for kind in _KINDS if isinstance(resources, Dictionary) else []:
        if isinstance(named := holder["/Resources"].get(kind), Dictionary):
            yield kind, named


def _share_many_resources(pages: list[Object]) -> bool:
    crowded: dict[tuple[str, tuple[int, int]], bool] = {}
    for page in pages:
        holder = holder_of("/Resources", page)
        for kind, named in _kinds_in(holder):
            owner = next((each for each in (named, holder.Resources) if each.is_indirect), holder)
            if (kind, owner.objgen) not in crowded:
                crowded[kind, owner.objgen] = len(named.keys()) > MOST_SHARED
            elif crowded[kind, owner.objgen]:
                return True
    return False


def _keep_used_resources(page: Object) -> None:
    contents = page.get("/Contents")
    streams = list(contents.as_list()) if isinstance(contents, pikepdf.Array) else [contents]
    drawing = b"\n".join(each.read_bytes() for each in streams if isinstance(each, Stream))
    page.Resources = _used_by(drawing, holder_of("/Resources", page), set())


def _used_by(drawing: bytes, holder: Object, seen: set[tuple[int, int]]) -> Dictionary:
    """Whatever looks like a name counts. That may keep too much, but never too little."""
    kinds = dict(_kinds_in(holder))
    used: dict[str, dict[str, Object]] = {kind: {} for kind in kinds}
    names = list(_names_in(drawing))
    for name in names:
        for kind, named in kinds.items():
            if name in named:
                used[kind][name] = named[name]
        form = used.get("/XObject", {}).get(name)
        if isinstance(form, Stream) and form.get("/Subtype") == "/Form" and form.objgen not in seen:
            seen.add(form.objgen)
            # A form may draw with the page's resources, whether or not it has some of its own.
            names += _names_in(form.read_bytes())
            if "/Resources" in form:
                form.Resources = _used_by(form.read_bytes(), form, seen)
    return Dictionary({kind: Dictionary(named) for kind, named in used.items()})


def _names_in(drawing: bytes) -> Iterator[str]:
    for name in set(_NAME.findall(drawing)):
        plain = _ESCAPE.sub(lambda code: bytes.fromhex(code[1].decode()), name)
        yield plain.decode(errors="surrogateescape")
