"""Safe file I/O: read without following links, write all or nothing, lock."""
