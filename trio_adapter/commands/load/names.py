"""A file's name in LightRAG, which has no folders: `2025/sales.xlsx` is `2025__sales.xlsx`."""

import hashlib
import os
import re
from pathlib import Path

# In bytes. LightRAG names files and folders after a document, and adds suffixes to them.
LONGEST_NAME = 200

# What LightRAG would refuse or alter, and what stands for it. They are applied in this order.
MENDINGS = [
    # A path's separators, the quote of a form's header, and what XML cannot hold.
    (r'[:\\"\x00-\x1f\x7f-\x9f\ufffe\uffff]', "_"),
    # A form's parser reads these as a quote and as line ends.
    (r"%(22|0D|0A)", r"_\1"),
    (r"(?<=[^\s.])[\s.]+$", ""),
    (r"^[\s.]|\.(?=\.)", "_"),
    # "x.[draft].pdf" would ask for a parser called "draft".
    (r"\.\[([^\]]*)\](?=\.[^.]+$)", r".(\1)"),
    # LightRAG deletes the first as a temporary file, and overwrites the second with its own.
    (r"^__tmp__", "_tmp__"),
    (r"^_manifest(?=\.[^.]+$)", "_manifest_"),
]


def place_of(path: Path, current: Path) -> Path:
    """The absolute path. Links are kept if the path plainly leads into the current folder."""
    place = current / path
    if ".." in place.parts or not place.is_relative_to(current):
        return Path(os.path.realpath(place.parent), place.name)
    return place


def name_of(place: Path, current: Path) -> str:
    path = place.relative_to(current if place.is_relative_to(current) else place.anchor)
    # A byte that is not UTF-8 is spelled out, so that names which differ in it stay apart.
    name = os.fsencode("__".join(path.parts)).decode(errors="backslashreplace")
    for pattern, replacement in MENDINGS:
        name = re.sub(pattern, replacement, name)
    return _shortened(name)


def suffix_of(name: str) -> str:
    return Path(name).suffix.lower().removeprefix(".")


def _shortened(name: str) -> str:
    """A digest stands for the middle, so the first folder and the file's own name still show."""
    encoded = name.encode()
    if len(encoded) <= LONGEST_NAME:
        return name
    middle = f"~{hashlib.sha256(encoded).hexdigest()[:12]}~".encode()
    kept = (LONGEST_NAME - len(middle)) // 2
    return (encoded[:kept] + middle + encoded[-kept:]).decode(errors="ignore")
