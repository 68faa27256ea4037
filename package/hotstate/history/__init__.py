"""The journal as the one history: hand edits, the mirror, what was lost, restore and purge."""
