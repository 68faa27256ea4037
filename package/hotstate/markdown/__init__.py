"""Markdown text to entries, and back. Nothing here touches a file."""
