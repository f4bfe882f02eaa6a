"""The spool: the folder in which each job keeps its upload, its prepared copy and its result."""
