"""What is done to a result before LightRAG gets it. Start reading at `check.py`."""
