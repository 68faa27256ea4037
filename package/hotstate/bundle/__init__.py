"""Finding the bundle, and reading and hashing its files. Nothing here parses an entry."""
