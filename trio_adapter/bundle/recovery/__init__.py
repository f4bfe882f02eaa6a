"""Puts what Docling found where LightRAG looks. Start reading at `walk.py`."""
