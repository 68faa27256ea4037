"""Everything that is specific to Claude Code."""
