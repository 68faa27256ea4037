"""Text that a client sends in the user's role, such as a notification or the open file's name."""

import re

_TAGS = (
    r"system[-_]\w+|task-notification|(?:bash|command|local-command)-\w+|ide_\w+|turn_aborted"
    r"|user_(?:shell_command|instructions)|environment_context|subagent_notification|skill|hook_\w+"
)
_OPENINGS = ("[Request interrupted", "# AGENTS.md instructions")
_REQUEST_AFTER_CONTEXT = "\n## My request for Codex:\n"  # in its IDE extension


def typed_part(text: str) -> str:
    """What the user wrote. The client's elements stand at the start of a line."""
    if text.startswith(_OPENINGS):
        return ""
    if "<" in text:
        text = re.sub(rf"(?ms)(?:^|(?<=>))[ \t]*<({_TAGS})(?: [^>\n]*)?>.*?(?:</\1>|\Z)", "", text)
    return text.rpartition(_REQUEST_AFTER_CONTEXT)[2].strip()
