"""CSV files. Start reading at `files.py`."""
