"""What a worker does with a document. The adapter's own process never imports this package."""

from trio_adapter.upstream.local.child.formats import make_converter

__all__ = ["make_converter"]
