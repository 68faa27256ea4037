"""The body of the note: all that depends only on the memory and the date."""

from hotstate.bundle.layout import KIND_FILES, plural, state_file
from hotstate.bundle.snapshot import MISSING
from hotstate.markdown.entry import CONFLICT, DUPLICATE, RETIRED, SECRET, UNREADABLE, Entry
from hotstate.memory.state import reason_to_withhold
from hotstate.memory.store import Store
from hotstate.note.budget import BODY_BYTES
from hotstate.note.page import Page
from hotstate.note.select import fill
from hotstate.note.state_section import render_state
from hotstate.note.topics import topics
from hotstate.text.secrets import mask
from hotstate.text.strings import clip, counted, one_line, size

EMPTY = "Nothing is saved yet.\n"
_TOPIC_BYTES = 130
_HOLD_REASONS = {
    SECRET: "Withheld as a likely secret",
    CONFLICT: "Withheld, as two versions conflict (ask the user which holds)",
    UNREADABLE: "Unreadable",
}


class Body:
    """`page` has the entries that are shown; `code` is OK or what is wrong."""

    def __init__(self, store: Store, workstream: str, today: str, room: int = BODY_BYTES) -> None:
        self._today = today
        self._eligible: dict[str, list[Entry]] = {kind: [] for kind in KIND_FILES}
        self._held: dict[str, list[Entry]] = {}
        for entry in store.entries:
            if entry.withheld_reason or ("expires" in entry.meta and entry.expired(today)):
                self._held.setdefault(entry.withheld_reason or "expired", []).append(entry)
            else:
                self._eligible[entry.kind].append(entry)
        everything = [entry for entries in self._eligible.values() for entry in entries]
        expiries = [entry.expires for entry in everything if "expires" in entry.meta]
        self.next_expiry = min(filter(None, expiries), default="")
        self._extras = store.snapshot.extras
        self._problems = self._describe_problems(store, workstream)
        self.state = render_state(store.state(workstream))
        self._head = self._problems + self.state + _other_workstreams(store, workstream)
        self._room = room

        # Dates in the year of the latest entry are written without it.
        year = max([entry.added for entry in everything], default="")[:4]
        showable = {kind: es for kind, es in self._eligible.items() if kind != "candidate"}
        reserve = size(self._not_shown(self._eligible, {})) + _TOPIC_BYTES
        self.page = Page(room - size(self._head) - reserve, year)
        self.overflow = fill(self.page, showable)
        if self.overflow:
            self.page = Page(room - size(self._head + _overflow_line(everything)) - reserve, year)
            self.overflow = fill(self.page, showable)
        self.code = "OVERFLOW" if self.overflow else "PROBLEMS" if self._problems else "OK"

    def render(self) -> str:
        text = self._head + self.page.render() + _overflow_line(self.overflow)
        left_out = {
            kind: [entry for entry in entries if entry not in self.page.lines]
            for kind, entries in self._eligible.items()
        }
        named = [kind for kind, entries in left_out.items() if entries and kind != "candidate"]
        found = {kind: topics(left_out[kind], min(8, 16 // len(named))) for kind in named}
        while True:
            line = self._not_shown(left_out, found)
            if size(text + line) <= self._room or not any(found.values()):
                # Only a frame of freak length leaves too little room for problems and state.
                return clip(text + line or EMPTY, self._room, "… (cut: run note)\n")
            max(found.values(), key=len).pop()

    def fate(self, entry: Entry) -> str:
        """Why `entry` is in the note, or why it is not."""
        if entry in self.page.lines:
            why = "policy" if entry.kind == "policy" else "pinned" if entry.pinned else "has room"
            return f"{'shortened' if entry in self.page.shortened else 'shown'}: {why}"
        if entry.withheld_reason:
            return f"withheld: {entry.withheld_reason}"
        if entry.expired(self._today):
            return f"left out: expired on {entry.expires}"
        return "left out: " + ("a candidate" if entry.kind == "candidate" else "no room")

    def _not_shown(self, left_out: dict[str, list[Entry]], named: dict[str, list[str]]) -> str:
        parts = [
            counted(len(entries), kind, plural(kind))
            + (f" ({', '.join(named[kind])})" if named.get(kind) else "")
            for kind, entries in left_out.items()
            if entries
        ]
        for withheld_reason, word in (
            ("expired", "expired"),
            (RETIRED, "retired"),
            (DUPLICATE, "repeated"),
        ):
            if withheld_reason in self._held:
                parts.append(f"{len(self._held[withheld_reason]):,} {word}")
        if self._extras:
            names = one_line(mask(", ".join(n.rpartition("/")[2] for n in self._extras[:4])), 60)
            parts.append(f"{counted(len(self._extras), 'reference')} ({names})")
        stale = sum(1 for entries in left_out.values() for entry in entries if entry.changed)
        flagged = f" Files changed under {stale:,} of these." if stale else ""
        return f"Not shown: {', '.join(parts)}.{flagged}\n" if parts else ""

    def _describe_problems(self, store: Store, workstream: str) -> str:
        read_errors = store.read_errors()
        missing = [name for name, why in read_errors.items() if why == MISSING]
        lines = [f"Missing (restore, or run init): {', '.join(missing)}"] if missing else []
        for withheld_reason, reason in _HOLD_REASONS.items():
            locations = [(KIND_FILES[e.kind], e.start) for e in self._held.get(withheld_reason, ())]
            in_state = store.state(workstream).document.entries
            locations += [
                (state_file(workstream), e.start)
                for e in in_state
                if reason_to_withhold(e) == withheld_reason
            ]
            if locations:
                where = ", ".join(f"{name} line {start + 1}" for name, start in locations[:3])
                lines.append(f"{reason}: {counted(len(locations), 'entry', 'entries')}, at {where}")
        by_fault: dict[str, list[str]] = {}
        for name, why in read_errors.items():
            if why != MISSING:
                by_fault.setdefault(why, []).append(name)
        lines += [f"{', '.join(names[:8])} {why}" for why, names in by_fault.items()]
        text = "".join(f"- {one_line(line, 250)}\n" for line in lines)
        text = clip(text, 800, "… (more: doctor)\n")
        return f"## Problems (tell the user)\n{text}" if lines else ""


def _other_workstreams(store: Store, workstream: str) -> str:
    names = [
        n for n in store.snapshot.workstreams() if n != workstream and store.state(n).is_open()
    ]
    if not names:
        return ""
    listed = one_line(mask(", ".join(names)), 120)
    return f"Other open workstreams ({len(names)}), not this chat's: {listed}\n"


def _overflow_line(entries: list[Entry]) -> str:
    """Sends the agent to the files whose policies or pins did not fit."""
    kinds = dict.fromkeys(e.kind for e in entries if e.kind == "policy" or e.pinned)
    files = ", ".join(KIND_FILES[kind] for kind in kinds if kind != "candidate")
    return f"DEGRADED: not all policies and pins fit. Read now: {files}\n" if files else ""
