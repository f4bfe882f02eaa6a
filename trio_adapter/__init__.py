"""Lets LightRAG parse documents with a Docling it holds no credential for.

The public surface is the command, its variables, its routes and its metrics. The only public
Python names are `trio_adapter.__version__` and `trio_adapter.cli.main`.
"""

__all__ = ["__version__"]
__version__ = "0.4.0"
