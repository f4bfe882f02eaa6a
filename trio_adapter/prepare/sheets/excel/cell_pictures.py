"""Finds the pictures that are placed in cells, through the four parts that lead to each."""

from trio_adapter.prepare.office.markup import Element, as_integer, attribute
from trio_adapter.prepare.office.package import Package
from trio_adapter.prepare.sheets.model import Picture

# For each key of a value, the part that lists its pictures, and where that names each.
_LISTS = {
    "_rvRel:LocalImageIdentifier": ("richValueRel", "{*}rel"),
    "WebImageIdentifier": ("rdRichValueWebImage", "{*}webImageSrd/{*}blip"),
}


def cell_pictures(package: Package, book: str) -> dict[str, Picture]:
    """By the `vm` attribute of a cell."""

    def listed(kind: str, path: str) -> dict[int, Element]:
        parts = package.linked(book, kind)
        return dict(enumerate(each for part in parts for each in package.parse(part).findall(path)))

    parts: dict[tuple[str, int], str] = {}
    for key, (kind, path) in _LISTS.items():
        for owner in package.linked(book, kind):
            links = package.links(owner)
            for index, entry in listed(kind, path).items():
                if link := links.get(attribute(entry, "id") or ""):
                    parts[key, index] = link.part
    if not parts:
        return {}

    structures, by_value = listed("rdRichValueStructure", "{*}s"), {}
    for index, value in listed("rdRichValue", "{*}rv").items():
        for name, field in zip(structures.get(as_integer(value.get("s")), []), value, strict=False):
            if part := parts.get((name.get("n"), as_integer(field.text))):
                by_value[index] = Picture(part)

    blocks = listed("sheetMetadata", "{*}futureMetadata[@name='XLRICHVALUE']//{*}rvb")
    pictures = {}
    for index, record in listed("sheetMetadata", "{*}valueMetadata/{*}bk/{*}rc").items():
        block = blocks.get(as_integer(record.get("v")))
        if picture := by_value.get(as_integer(attribute(block, "i"), -1)):
            pictures[str(index + 1)] = picture
    return pictures
