"""Makes and edits documents that are zips."""

import io
import re
import zipfile

from tests.peers.docling import zip_of

ODF_NAMES = {name: name for name in ["office", "text", "table", "style", "form", "presentation"]}
ODF_NAMES |= {"draw": "drawing", "anim": "animation", "fo": "xsl-fo-compatible"}
ODF_NAMES |= {"svg": "svg-compatible", "smil": "smil-compatible"}
ODF_NAMESPACES = 'xmlns:xlink="http://www.w3.org/1999/xlink" ' + " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in ODF_NAMES.items()
)


def members_of(package):
    archive = zipfile.ZipFile(io.BytesIO(package))
    return {name: archive.read(name) for name in archive.namelist()}


def edited(package, names, old, new):
    """With a pattern replaced in the members whose names match."""
    before = members_of(package)
    after = {
        name: re.sub(old.encode(), new.encode(), content) if re.fullmatch(names, name) else content
        for name, content in before.items()
    }
    assert after != before
    return zip_of(after, zipfile.ZIP_DEFLATED)


def without(package, names):
    members = members_of(package)
    kept = {name: content for name, content in members.items() if not re.fullmatch(names, name)}
    assert kept != members
    return zip_of(kept)


def open_document(kind, body, doctype="", manifest="", styles="", pages=""):
    return zip_of(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "META-INF/manifest.xml": '<manifest:manifest xmlns:manifest="urn:oasis:names:tc:'
            f'opendocument:xmlns:manifest:1.0">{manifest}</manifest:manifest>',
            "styles.xml": f"<office:document-styles {ODF_NAMESPACES}><office:styles>{styles}"
            f"</office:styles><office:master-styles>{pages}</office:master-styles>"
            "</office:document-styles>",
            "content.xml": f"{doctype}<office:document-content {ODF_NAMESPACES}><office:body>"
            f"<office:{kind}>{body}</office:{kind}></office:body></office:document-content>",
        }
    )


def epub(body, doctype=""):
    return zip_of(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:'
            'container"><rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
            "book.opf": '<package xmlns="http://www.idpf.org/2007/opf"><manifest><item id="one"'
            ' href="one.xhtml" media-type="application/xhtml+xml"/></manifest>'
            '<spine><itemref idref="one"/></spine></package>',
            "one.xhtml": f"{doctype}<html><body>{body}</body></html>",
        }
    )
