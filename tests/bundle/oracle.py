"""What the index owes to a source document, judged from its outline alone.

Every character that a reader sees is indexed, once and in order, and nothing else is. Between two
runs of text stands a space or none, as in the source, and a tag where one is raised or lowered.
Struck-out text has a space on either side. Each heading has its true parents.
"""

import re
from typing import NamedTuple

from tests.bundle.outlines import Joint, joints_of, paths_of

_TAGS = {"raised": "sup", "lowered": "sub"}
_BETWEEN = re.compile(r"(?:\s|</?su[pb]>)*")
_PREFACE = ["Preface/Uncategorized"]


class Fault(NamedTuple):
    kind: str  # fused, split, wrong tag, wrong words or false parents
    found: str
    joint: Joint | None = None
    between: str = ""  # what was indexed at the joint


def plain(indexed):
    """Without the marks that LightRAG gives headings and tables. A `<br>` is white space."""
    return " " + " ".join(re.sub(r"(?m)^#+ |[\[|\]]|<br>", " ", indexed).split()) + " "


def owed_at(joint):
    closing, opening = (_TAGS.get(run.style) for run in (joint.before, joint.after))
    space = joint.gap or "struck" in {joint.before.style, joint.after.style}
    return f"</{closing}>" * bool(closing) + " " * bool(space) + f"<{opening}>" * bool(opening)


def faults_in(result, outline):
    """`result` is what LightRAG made of the outline's file."""
    return [*_faults_of_text(plain(result["indexed"]), outline), *faults_of_tree(result, outline)]


def _faults_of_text(text, outline):
    position = 0
    for joint in joints_of(outline):
        between, owed = _BETWEEN.match(text, position)[0], owed_at(joint)
        around = text[max(position - 12, 0) : position + 16]
        if between.replace(" ", "") != owed.replace(" ", ""):
            yield Fault("wrong tag", around, joint, between)
        elif between != owed:
            yield Fault("split" if " " in between else "fused", around, joint, between)
        position += len(between)
        if not text.startswith(joint.after.text, position):
            break
        position += len(joint.after.text)
    if joint.after.text or position < len(text):
        yield Fault("wrong words", around)


def faults_of_tree(result, outline):
    """The spelling of a heading is judged with the text."""

    def letters(path):
        return [_BETWEEN.sub("", plain(heading)) for heading in path]

    paths = [path for path in result["outline"] if path != _PREFACE]
    true_paths = list(paths_of(outline))
    if len(paths) != len(true_paths):
        yield Fault("wrong words", f"{len(paths)} headings for {len(true_paths)}")
    for path, true_path in zip(paths, true_paths, strict=False):
        if letters(path) != letters(true_path):
            yield Fault("false parents", " > ".join(path))
