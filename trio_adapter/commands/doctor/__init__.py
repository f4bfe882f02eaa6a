"""`doctor`: says what the terse logs cannot. Start reading at `report.py`."""
