"""The `local` upstream: Docling in child processes."""
