"""The ways of setting LightRAG up that are compared."""

from typing import NamedTuple

from benchmarks.indexing import long, planted

KINDS = tuple(planted.MAKERS | long.MAKERS)
OFFICE_AND_WEB = ("docx", "pptx", "xlsx", "md", "html")


class Trial(NamedTuple):
    docling: str
    parser: str
    kinds: tuple
    name: str = ""  # if it is in the summary

    def of_only(self, kind):
        return self._replace(kinds=(kind,) if kind in self.kinds else ())


TRIALS = [
    Trial("none", "", KINDS, "Alone, as installed"),
    Trial("none", "*:legacy-R", ("docx", "pdf", "txt")),
    Trial("none", "*:native-P", ("docx", "md"), "Alone, `native` for DOCX and Markdown"),
    Trial("adapter, local", "*:docling", (*OFFICE_AND_WEB, "pdf", "scan.pdf")),
    Trial("adapter, local", "*:docling-R", ("docx", "pdf")),
    # -P has larger chunks. This shows how much of its gain is owed to their size alone.
    Trial("adapter, local", "*:docling-F(chunk_ts=2000)", ("docx",)),
    Trial("adapter, local", "*:docling-P", (*OFFICE_AND_WEB, "pdf"), "Adapter, local Docling"),
    # The tests' docling-serve has no models, so it reads no PDF.
    Trial("docling-serve", "*:docling-P", OFFICE_AND_WEB, "Straight at docling-serve"),
    Trial("adapter, docling-serve", "*:docling-P", OFFICE_AND_WEB, "Adapter, docling-serve"),
]
