"""A process that takes a document over pipes. The preparers and the local Docling are such."""
