"""The comment in a state file that says when it was saved, and whose task it holds.

It is in the file and not in `runtime/`, so that deleting `runtime/` loses no tie.
"""

from hotstate.markdown.fields import parse_fields
from hotstate.text.strings import short_hash

STAMP = "<!-- saved="
TIME_FORMAT = "%Y-%m-%dT%H:%M"
_TIES_KEPT = 200
_MOST_LINES = 100  # an editor may have wrapped it


class Stamp:
    """Chats and branches are named by `chat_key` and `branch_key`."""

    def __init__(self, lines: list[str]) -> None:
        text = " ".join(lines[at] for at in stamp_lines(lines))
        fields = parse_fields(text[4:].rpartition("-->")[0])
        self.saved = fields.get("saved", "")
        self.branch, self.by = fields.get("branch", ""), fields.get("by", "")
        self.chats = fields.get("chats", "").split()  # those that asked for it by name
        self.used_by = fields.get("used", "").split()  # the chats and branches that saved this task
        self.add_user(self.by, self.branch)
        order = fields.get("parked", "")
        self.parked = int(order) if order.isdecimal() and len(order) < 9 else 0  # higher is later
        if fields.get("sum") != content_hash(lines):  # it was edited by hand since
            self.saved = self.branch = self.by = ""

    def add_user(self, chat: str, branch: str) -> None:
        keys = [key for key in (chat, branch_key(branch)) if key]
        self.used_by = [key for key in self.used_by if key not in keys] + keys

    def fields(self) -> dict[str, str]:
        return {
            "saved": self.saved,
            "branch": self.branch,
            "by": self.by,
            "chats": " ".join(self.chats[-_TIES_KEPT:]),
            "used": " ".join(self.used_by[-_TIES_KEPT:]),
            "parked": str(self.parked or ""),
        }


def chat_key(chat: str) -> str:
    return short_hash(chat) if chat else ""


def branch_key(branch: str) -> str:
    return short_hash(f"branch {branch}") if branch else ""


def stamp_lines(lines: list[str]) -> range:
    for start, line in enumerate(lines):
        if line.startswith(STAMP):
            ends = (at for at, rest in enumerate(lines[start:][:_MOST_LINES]) if "-->" in rest)
            return range(start, start + next(ends, 0) + 1)
    return range(0)


def content_hash(lines: list[str]) -> str:
    own = stamp_lines(lines)
    return short_hash("\n".join(lines[: own.start] + lines[own.stop :]).strip())
