"""Behaviour that release 1.0 promised and that new code does not need. Frozen: never extend it."""
