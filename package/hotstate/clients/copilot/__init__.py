"""GitHub Copilot CLI, a guest on the hook entries of Claude Code."""
