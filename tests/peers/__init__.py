"""The adapter as a process, and the programs on either side of it."""
