"""Notice accidents, keep the safety copy fresh, and restore from it."""
