"""`retired.txt`: what a team has retired. A line that a union merge brings back stays retired.

Each line is `retire KEY TAG` or `restore KEY TAG`. KEY is an id (the entry is gone) or
`id:hash` (that version of it is). A restore cancels only the retirement with its TAG, so the
record means the same in whatever order a merge leaves its lines. It holds no memory text.
"""

import os

from hotstate.markdown.entry import CONFLICT, RETIRED, Entry

HEADER = "# What this team's memory has retired. Written by hotstate; commit it with the rest.\n"


class Retirements:
    def __init__(self, text: str) -> None:
        rows = [line.split() for line in text.splitlines()]
        restored = {(row[1], row[2]) for row in rows if len(row) == 3 and row[0] == "restore"}
        self._tags: dict[str, set[str]] = {}
        for row in rows:
            if len(row) == 3 and row[0] == "retire" and (row[1], row[2]) not in restored:
                self._tags.setdefault(row[1], set()).add(row[2])
        self.ids = {key.rpartition(":")[0] or key for key in self._tags}

    def verdict(self, entry: Entry, has_other_version: bool) -> str:
        """An old version with no newer one beside it was put back, as by `git restore`."""
        if not entry.names_of_version().isdisjoint(self._tags):
            return RETIRED if has_other_version or entry.id in self._tags else ""
        return CONFLICT if entry.id in self._tags else ""  # one clone retired it, another edited it

    def lines_to_restore(self, entry: Entry) -> list[str]:
        keys = sorted({entry.id, *entry.names_of_version()})
        return [f"restore {key} {tag}" for key in keys for tag in sorted(self._tags.get(key, ()))]

    def lines_for(self, before: list[Entry], after: list[Entry]) -> list[str]:
        """The lines that record a change of the shared entries."""
        was, now = {e.version: e.id for e in before}, {e.version: e.id for e in after}
        live = {e.id for e in after if e.version not in was or e.version not in self._tags}
        gone = [version for version in was if version not in now and version not in self._tags]
        gone += sorted({was[version] for version in gone} - live - set(self._tags))
        back = [key for version in now if version not in was for key in (version, now[version])]
        return [f"retire {key} {os.urandom(4).hex()}" for key in gone] + [
            f"restore {key} {tag}" for key in back for tag in sorted(self._tags.get(key, ()))
        ]


def with_lines(record: bytes, lines: list[str]) -> bytes:
    end = "\r\n" if b"\r\n" in record else "\n"
    return record.rstrip(b"\r\n") + end.join(["", *lines, ""]).encode()
