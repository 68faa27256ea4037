"""One entry of the memory: its text, the headings above it and the fields of its comment."""

import hashlib

from hotstate.json_types import JsonObject
from hotstate.text.dates import iso_date, today
from hotstate.text.globs import is_everything, split_globs
from hotstate.text.secrets import mask

# Why an entry is kept from the model, whatever room the note has.
SECRET, CONFLICT, UNREADABLE = "secret", "conflict", "unreadable"
DUPLICATE, RETIRED, ARCHIVED = "duplicate", "retired", "archived"


class Entry:
    """`meta` has the comment's fields except `id` and `added`. It is shared: never change it."""

    __slots__ = (
        "added",
        "changed",
        "end",
        "heading",
        "kind",
        "meta",
        "parse_error",
        "scope",
        "start",
        "stored_id",
        "text",
        "withheld_reason",
    )  # fmt: skip

    def __init__(
        self,
        kind: str,
        text: str,
        heading: str,
        stored_id: str,
        added: str,
        meta: dict[str, str],
        start: int = 0,
        end: int = 0,
    ) -> None:
        self.kind, self.text, self.heading = kind, text, heading
        self.stored_id, self.added, self.meta = stored_id, added, meta
        self.start, self.end = start, end  # its lines in the file
        self.parse_error = ""  # what the parser found wrong with those lines
        self.withheld_reason = ""
        self.scope = ""  # the `path` field that front matter above it stands for
        self.changed: tuple[str, ...] = ()  # watched files that are not as they were

    @property
    def id(self) -> str:
        return self.stored_id or _hash(f"{self.kind}\n{self.heading}\n{self.text}")

    @property
    def version(self) -> str:
        """Names this entry with exactly this text and these fields."""
        return f"{self.id}:{_hash(repr((self.kind, self.text, sorted(self.meta.items()))))}"

    @property
    def chain_id(self) -> str:
        """The id of the first entry in the chain that this one replaces."""
        return self.meta.get("replaces") or self.id

    @property
    def full_text(self) -> str:
        return f"{self.heading}: {self.text}" if self.heading else self.text

    @property
    def date(self) -> str:
        return iso_date(self.meta.get("updated", "")) or self.added

    @property
    def expires(self) -> str:
        return iso_date(self.meta.get("expires", ""))

    @property
    def pinned(self) -> bool:
        return self.meta.get("pin", "").lower() in ("true", "yes", "1")

    @property
    def count(self) -> int:
        count = self.meta.get("count", "")
        return max(1, int(count)) if count.isdecimal() and len(count) < 9 else 1

    @property
    def resolved(self) -> bool:
        return self.meta.get("status") == "resolved"

    @property
    def paths(self) -> list[str]:
        """The patterns of the files that the entry is for. Empty if it always applies."""
        field = self.meta.get("path") or self.scope
        if not field:
            return []
        globs = split_globs(field)
        return [] if any(map(is_everything, globs)) else globs

    @property
    def before(self) -> list[str]:
        """The commands before which the agent is reminded of the entry."""
        commands = map(str.strip, self.meta.get("before", "").split("|"))
        return [command for command in commands if command]

    def expired(self, on: str) -> bool:
        return "expires" in self.meta and "" < self.expires <= on

    def may_be_shown(self, on: str) -> bool:
        """Whether the model may get this entry unasked on that date. Every delivery checks it."""
        return not (self.withheld_reason or self.kind == "candidate" or self.expired(on))

    def fields(self) -> dict[str, str]:
        return {"id": self.stored_id, "added": self.added, **self.meta}

    def duplicate_key(self) -> tuple[str | None, ...]:
        """Two entries of one kind with the same key say the same, so one of them is enough."""
        meta = self.meta
        scope = meta.get("path") or self.scope
        return self.text, self.heading, meta.get("expires"), scope, meta.get("before")

    def revised(self, text: str | None = None, kind: str = "", **fields: str) -> "Entry":
        """A copy with the same id. An empty value removes a field."""
        meta = {key: value for key, value in {**self.meta, **fields}.items() if value}
        text = self.text if text is None else text
        copy = Entry(kind or self.kind, text, self.heading, self.id, self.added, meta)
        copy.scope = self.scope
        return copy

    def masked(self, text: str) -> str:
        """Hide secrets in a text of this entry, unless it was saved with --allow-secret."""
        return text if "secret" in self.meta else mask(text)

    def to_json(self) -> JsonObject:
        data: JsonObject = {
            "id": self.id,
            "kind": self.kind,
            "text": self.masked(self.text),
            "heading": self.masked(self.heading) or None,
            "added": self.added or None,
            "source": self.masked(self.meta.get("source", "")) or None,
            "pinned": self.pinned,
            "expires": self.expires or None,
            "expired": self.expired(today()),
            "changed": list(self.changed),
            "path": self.paths,
            "before": self.before,
            "held": self.withheld_reason or None,
        }
        if self.kind == "lesson":
            data |= {"count": self.count, "status": "resolved" if self.resolved else "open"}
        return data


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]
