"""Shows a value as its number format says. Start reading at `showing.py`."""
