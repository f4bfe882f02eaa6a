"""Tells Docling's trouble from a document's own, so that an outage costs time and no document.

`facts` says what an answer means, `decision` what to do about it, and `gate` holds the jobs
while Docling is out.
"""
