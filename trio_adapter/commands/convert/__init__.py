"""`convert`: sends files and folders through a running adapter. Start with batch.py."""
