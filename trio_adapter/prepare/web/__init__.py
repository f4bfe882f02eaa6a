"""Web pages, and the books, mails and Markdown that are made of them. Start at `pages.py`."""
