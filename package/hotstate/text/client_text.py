"""Text that a client sends in the user's role, such as a notification or the open file's name."""

import re

_TAGS = (
    r"system[-_](?:reminder|notification|note)|(?:task-|subagent_)notification|turn_aborted"
    r"|bash-(?:input|stdout|stderr)|command-(?:name|message|args|contents)|local-command-\w+"
    r"|user_(?:shell_command|instructions)|environment_context|ide_\w+|hook_\w+"
)
_ATTRIBUTES = r"(?: [^>\n]*)?(?<!/)"
_OPENINGS = ("[Request interrupted", "# AGENTS.md instructions", "<skill>\n<name>")
_REQUEST_AFTER_CONTEXT = "\n## My request for Codex:\n"  # in its IDE extension


def typed_part(text: str) -> str:
    """What the user wrote. The client's elements stand at the start of a line."""
    if "</" in text and (closed := "|".join(set(re.findall(f"</({_TAGS})>", text)))):
        text = re.sub(rf"(?ms)(?:^|(?<=>))[ \t]*<({closed}){_ATTRIBUTES}>.*?</\1>", "", text)
    is_unclosed = text.startswith("<") and re.match(f"<(?:{_TAGS}){_ATTRIBUTES}>", text)
    if is_unclosed or text.startswith(_OPENINGS):
        return ""
    return text.rpartition(_REQUEST_AFTER_CONTEXT)[2].strip()
