"""Reads Excel's workbooks. Start reading at `workbook.py`."""
