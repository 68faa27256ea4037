"""Which entries a tool call is about. Nothing here reads or writes the memory."""
