"""Ranking and comparing entries by their words. Nothing here writes."""
