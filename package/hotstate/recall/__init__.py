"""Search and evidence. Nothing here writes."""
