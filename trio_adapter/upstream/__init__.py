"""The ways to reach Docling, and the queue in front of it. Start reading at `converter.py`."""
