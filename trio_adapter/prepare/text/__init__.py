"""Plain text and Markdown, and how bytes become text."""
