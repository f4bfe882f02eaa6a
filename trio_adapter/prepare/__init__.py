"""Turns a file into one that any Docling reads right. Start reading at `preparer.py`.

This runs in a process of its own, and never imports Docling.
"""
