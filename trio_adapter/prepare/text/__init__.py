"""Plain text, and how bytes become text."""
