"""The recovery of text, judged by what LightRAG makes of the result."""
