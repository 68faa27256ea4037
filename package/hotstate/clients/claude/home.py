"""Where Claude Code keeps its settings and its chats."""

import os


def claude_home() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
