"""Edits for packages that Office opens and Docling refuses."""

import re
import zipfile
from urllib.parse import unquote

from lxml import etree

from trio_adapter.prepare.office.markup import beside
from trio_adapter.prepare.office.package import Package, part_at

STRICT = rb"http://purl\.oclc\.org/ooxml/(\w+)/([\w/]+)(?=[^<>]*>)"  # in a tag, not in text
NOT_PLAIN = rb"vnd\.[\w.-]+\.(?:template|slideshow|(?<!presentation\.)macroEnabled\w*)\.main"
EMPTY_FILL = rb"[<:]fill\s*(?:/>|>\s*</(?:\w+:)?fill>)"


def use_transitional_namespaces(package: Package, part: str) -> None:
    def transitional(strict: re.Match[bytes]) -> bytes:
        rest = strict[2].replace(b"Properties", b"-properties")
        return b"http://schemas.openxmlformats.org/%s/2006/%s" % (strict[1], rest)

    package.replace(part, STRICT, transitional)


def declare_a_plain_document(package: Package, part: str) -> None:
    def plain(kind: re.Match[bytes]) -> bytes:
        is_word = b"word" in kind[0]
        name = b"wordprocessingml.document" if is_word else b"presentationml.presentation"
        return b"vnd.openxmlformats-officedocument.%s.main" % name

    package.replace(part, NOT_PLAIN, plain)


def mend_dangling_relationships(package: Package, part: str) -> None:
    """Office ignores letter case and the way a slash leans, and skips what is still missing."""
    links, owner = package.parse(part), part.replace("_rels/", "").removesuffix(".rels")
    if owner and owner.lower() not in package.names:
        return  # nothing reads these

    lost, is_edited = set(), False
    for link in links.findall("{*}Relationship"):
        target = link.get("Target", "")
        is_a_part = link.get("TargetMode") != "External" and not target.startswith("#")
        named = part_at(owner, target)
        if not is_a_part or package.names.get(named.lower()) == named:
            continue
        is_edited = True
        if found := package.names.get(part_at(owner, unquote(target).replace("\\", "/")).lower()):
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


def complete_empty_fills(package: Package, part: str) -> None:
    root = package.parse(part)
    for fill in root.findall(".//{*}fill"):
        if len(fill) == 0:
            etree.SubElement(fill, beside(fill, "patternFill"))
    package.store(part, root)
