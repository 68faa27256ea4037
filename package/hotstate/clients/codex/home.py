"""Where Codex keeps its config and its chats."""

import os


def codex_home() -> str:
    return os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")
