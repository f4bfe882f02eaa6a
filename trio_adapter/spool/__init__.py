"""The spool: the folder in which each job keeps its upload and its result."""
