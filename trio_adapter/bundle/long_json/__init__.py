"""Reads and edits a JSON text that is too long for memory. It knows nothing of Docling.

`source` gives any stretch of the text, `values` turns it into Python values a page at a time,
`edits` remembers changes to those values, and `writer` gives the text with the changes made.
"""
