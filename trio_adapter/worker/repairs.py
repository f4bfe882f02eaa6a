"""Small edits to an Office package, for what Office opens and Docling trips over.

Each has a test that fails once Docling no longer needs it.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote

from docling.datamodel.base_models import InputFormat
from lxml import etree
from openpyxl.formula.translate import Translator

from trio_adapter.worker.package import Package

DOCX, PPTX, XLSX = InputFormat.DOCX, InputFormat.PPTX, InputFormat.XLSX

_STRICT = rb"http://purl\.oclc\.org/ooxml/(\w+)/([\w/]+)(?=[^<>]*>)"  # in a tag, not in text
_NOT_PLAIN = rb"vnd\.[\w.-]+\.(?:template|slideshow|(?<!presentation\.)macroEnabled\w*)\.main"
_NO_VALUE = rb"(?:[/:]f>|\bsi=[^<>]*/>)\s*(?:<(?:\w+:)?v ?(?:/>|></(?:\w+:)?v>)\s*)?</(?:\w+:)?c>"
_EMPTY_FILL = rb"[<:]fill\s*(?:/>|>\s*</(?:\w+:)?fill>)"


@dataclass(frozen=True)
class Repair:
    formats: Collection[InputFormat]
    parts: str  # a pattern for their names
    sign: bytes  # a pattern without which a part is left alone
    edit: Callable[[Package, str], None]


def use_transitional_namespaces(package: Package, part: str) -> None:
    def transitional(strict: re.Match[bytes]) -> bytes:
        rest = strict[2].replace(b"Properties", b"-properties")
        return b"http://schemas.openxmlformats.org/%s/2006/%s" % (strict[1], rest)

    package.replace(part, _STRICT, transitional)


def declare_a_plain_document(package: Package, part: str) -> None:
    def plain(kind: re.Match[bytes]) -> bytes:
        is_word = b"word" in kind[0]
        name = b"wordprocessingml.document" if is_word else b"presentationml.presentation"
        return b"vnd.openxmlformats-officedocument.%s.main" % name

    package.replace(part, _NOT_PLAIN, plain)


def mend_dangling_relationships(package: Package, part: str) -> None:
    """Office ignores letter case and the way a slash leans, and skips what is still missing."""
    links, owner = package.parse(part), part.replace("_rels/", "").removesuffix(".rels")
    if owner and owner.lower() not in package.names:
        return  # nothing reads these

    def part_at(target: str) -> str:
        return posixpath.normpath(posixpath.join("/", posixpath.dirname(owner), target)).lstrip("/")

    lost, is_edited = set(), False
    for link in links.findall("{*}Relationship"):
        target = link.get("Target", "")
        is_a_part = link.get("TargetMode") != "External" and not target.startswith("#")
        if not is_a_part or package.names.get(part_at(target).lower()) == part_at(target):
            continue
        is_edited = True
        if found := package.names.get(part_at(unquote(target).replace("\\", "/")).lower()):
            link.set("Target", f"/{found}")
        else:
            lost.add(link.get("Id"))
            links.remove(link)
    if is_edited:
        package.store(part, links)
    if lost and owner.endswith(".xml"):
        _forget(package, package.names[owner.lower()], lost)


def _forget(package: Package, part: str, lost_ids: set[str]) -> None:
    """Remove the places where a lost picture or header was. A lost hyperlink keeps its text."""
    root = package.parse(part)
    for reference in root.xpath("//@*[contains(namespace-uri(), '/relationships')]"):
        if reference in lost_ids:
            element = reference.getparent()
            if etree.QName(element).localname in {"sheet", "sldId"}:
                raise zipfile.BadZipFile("the package has lost a whole sheet or slide")
            del element.attrib[reference.attrname]
            if not "".join(element.itertext()).strip() and element.getparent() is not None:
                element.getparent().remove(element)
    package.store(part, root)


def accept_tracked_moves(package: Package, part: str) -> None:
    """Docling skips the text at both ends of a move."""
    root = package.parse(part)
    etree.strip_elements(root, _beside(root, "moveFrom"))
    etree.strip_tags(root, _beside(root, "moveTo"))
    package.store(part, root)


def show_uncached_formulas(package: Package, part: str) -> None:
    """A program that writes a workbook seldom calculates it. The formula is all that there is."""
    root, is_edited = package.parse(part), False
    shared: dict[str, Translator] = {}
    for formula in root.findall(".//{*}c/{*}f"):
        cell, text = formula.getparent(), f"={formula.text or ''}"
        if formula.get("t") == "shared" and formula.text and cell.get("r"):
            shared[formula.get("si")] = Translator(text, cell.get("r"))
        value = cell.findtext("{*}v")
        if value or (value == "" and cell.get("t") == "str"):  # an empty string is a result too
            continue
        if not formula.text and formula.get("si") in shared:
            text = shared[formula.get("si")].translate_formula(cell.get("r"))
        del cell[:]
        cell.set("t", "str")
        etree.SubElement(cell, _beside(cell, "v")).text = text
        is_edited = True
    if is_edited:
        package.store(part, root)


def complete_empty_fills(package: Package, part: str) -> None:
    root = package.parse(part)
    for fill in root.findall(".//{*}fill"):
        if len(fill) == 0:
            etree.SubElement(fill, _beside(fill, "patternFill"))
    package.store(part, root)


def _beside(element: etree._Element, tag: str) -> str:
    """The tag of that name in the element's own namespace."""
    return str(etree.QName(etree.QName(element).namespace, tag))


REPAIRS = [
    Repair({PPTX, XLSX}, r".*\.(xml|rels)", _STRICT, use_transitional_namespaces),
    Repair({DOCX, PPTX}, r"\[Content_Types]\.xml", _NOT_PLAIN, declare_a_plain_document),
    Repair({DOCX, PPTX, XLSX}, r".*\.rels", rb"Target", mend_dangling_relationships),
    Repair({DOCX}, r"word/[^/]*\.xml", rb"w:moveTo\s", accept_tracked_moves),
    Repair({XLSX}, r"xl/worksheets/[^/]*\.xml", _NO_VALUE, show_uncached_formulas),
    Repair({XLSX}, r"xl/styles\.xml", _EMPTY_FILL, complete_empty_fills),
]


def repaired(format_: InputFormat, content: bytes) -> bytes:
    """The package with every repair that it needs. If it needs none, `content` itself."""
    repairs = [repair for repair in REPAIRS if format_ in repair.formats]
    if not repairs:
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        package = Package(archive)
        for repair in repairs:
            for part in package.names.values():
                if re.fullmatch(repair.parts, part) and re.search(repair.sign, package.read(part)):
                    with suppress(etree.XMLSyntaxError):  # Docling may never read this part
                        repair.edit(package, part)
        return package.rewritten() if package.edited else content
