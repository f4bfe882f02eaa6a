"""The local upstream: what it makes of documents, and how its workers live."""
