"""The local Docling, in a process of its own. Only this package imports Docling."""
