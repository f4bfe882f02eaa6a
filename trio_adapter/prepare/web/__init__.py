"""Web pages, and the books and mails that are made of them."""
