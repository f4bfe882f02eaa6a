"""Workbooks and CSV files. Start reading at `edits.py`.

Docling finds a sheet's tables by flooding from cell to cell, and shows few number formats. So a
workbook is read here (`excel/`, `opendocument/`), its tables are found (`layout/`), and Docling
gets a new one in which each is a solid rectangle of text (`writing.py`).
"""
