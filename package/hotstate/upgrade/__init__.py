"""All that knows format 1 and Codex-Auxiliary-Memory 0.2. No hook imports this."""
