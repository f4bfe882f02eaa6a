"""Finds the tables and paragraphs among the cells of a sheet. Start reading at `blocks.py`."""
