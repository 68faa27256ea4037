"""Everything that is specific to Codex."""
