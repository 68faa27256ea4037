"""Helpers for plain text: words, secrets, sizes, dates and hashes."""
