"""Docling: the three ways to reach it, and the checks on what it returns."""
