"""Reads OpenDocument's spreadsheets. Start reading at `workbook.py`."""
