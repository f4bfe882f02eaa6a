"""Word, PowerPoint and Excel files: what they state and Docling misreads or skips."""
