"""Reads the text in a page's pixels by OCR. It knows nothing of documents.

`sheets` makes the pixels, `reading` leads through the steps, and `engine` alone calls RapidOCR.
"""
