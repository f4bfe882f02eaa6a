"""The other process: the local Docling. Only this package imports Docling."""
