"""Everything that is specific to OpenCode."""
