"""Entries and their Markdown: decode, parse, edit in place, lock, journal."""
