"""Jobs and what they hold. Start reading at `lifecycle.py`."""
