"""Tests with large programs to install first. Each has a make target of its own."""
