"""The last lines of the body, which count what is left out and say what it is about."""

import re
from collections import Counter
from collections.abc import Collection

from hotstate.layout import KIND_FILES, plural
from hotstate.markdown.entry import DUPLICATE, Entry
from hotstate.memory.store import Store
from hotstate.text.names import code_spans, identifiers_in, is_path, words_in
from hotstate.text.secrets import mask
from hotstate.text.strings import counted, one_line, size

_TOPIC_BYTES = 130
_SCOPE_BYTES = 400
_SAMPLE = 50


class NotShown:
    def __init__(self, store: Store, on: str, waiting: Collection[Entry]) -> None:
        """`waiting` are the entries that arrive with a matching file."""
        self._waiting = _waiting_line(waiting)
        self._references = store.snapshot.extras
        self._by_kind: dict[str, list[Entry]] = {kind: [] for kind in KIND_FILES}
        self._changed: list[Entry] = []
        self._hidden = {"expired": 0, DUPLICATE: 0}
        for entry in store.entries:
            if entry.withheld_reason:
                if entry.withheld_reason in self._hidden:  # the others are listed as problems
                    self._hidden[entry.withheld_reason] += 1
            elif entry.expired(on):
                self._hidden["expired"] += 1
            elif entry not in waiting:
                self._by_kind[entry.kind].append(entry)
                if entry.changed:
                    self._changed.append(entry)

    def reserved_bytes(self) -> int:
        """Enough for the line, whichever entries are left out."""
        return size(self._line((), {})) + _TOPIC_BYTES

    def render(self, shown: Collection[Entry], room: int) -> str:
        left_out = {
            kind: [entry for entry in entries if entry not in shown]
            for kind, entries in self._by_kind.items()
        }
        kinds = [kind for kind, entries in left_out.items() if entries and kind != "candidate"]
        found = {kind: topics(left_out[kind], min(8, 16 // len(kinds))) for kind in kinds}
        while size(self._line(shown, found)) > room and any(found.values()):
            longest_list = max(found.values(), key=len)
            longest_list.pop()
        return self._line(shown, found)

    def _line(self, shown: Collection[Entry], found: dict[str, list[str]]) -> str:
        parts = []
        for kind, entries in self._by_kind.items():
            if count := len(entries) - sum(entry.kind == kind for entry in shown):
                about = f" ({', '.join(found[kind])})" if found.get(kind) else ""
                parts.append(counted(count, kind, plural(kind)) + about)
        for reason, count in self._hidden.items():
            if count:
                parts.append(f"{count:,} {'repeated' if reason == DUPLICATE else reason}")
        if self._references:
            names = ", ".join(name.rpartition("/")[2] for name in self._references[:4])
            count_text = counted(len(self._references), "reference")
            parts.append(f"{count_text} ({one_line(mask(names), 60)})")
        if not parts:
            return self._waiting
        changed = sum(entry not in shown for entry in self._changed)
        warning = f" {changed:,} of these depend on files that changed." if changed else ""
        return f"{self._waiting}Not shown: {', '.join(parts)}.{warning}\n"


def _waiting_line(entries: Collection[Entry]) -> str:
    counts = Counter(glob for entry in entries for glob in entry.paths)
    if not counts:
        return ""
    scopes = ", ".join(f"{glob} ({count})" for glob, count in counts.most_common()[:40])
    return f"More rules arrive when you read or edit: {one_line(scopes, _SCOPE_BYTES)}\n"


def topics(entries: list[Entry], wanted: int) -> list[str]:
    """Each next topic is the one that covers the most entries that are not yet covered."""
    step = 1 + len(entries) // _SAMPLE
    sample = entries[::-step]
    remaining = [_subjects("".join(entry.context[-1:]), entry.text[:200]) for entry in sample]
    chosen: list[str] = []
    while len(chosen) < wanted:
        counts = Counter(subject for subjects in remaining for subject in subjects)
        if not counts:
            break
        best = max(counts, key=counts.__getitem__)
        chosen.append(best)
        remaining = [subjects for subjects in remaining if best not in subjects]
    return chosen


def _subjects(heading: str, text: str) -> list[str]:
    """Ordinary words are left out: out of their sentence they mean nothing."""
    subjects = [heading]
    subjects += [" ".join(span.split()[:2]) for span in code_spans(text)]
    subjects += [word for word in words_in(text) if is_path(word)]
    subjects += identifiers_in(text)
    # A capital letter marks a name, unless it starts a sentence or the whole word is stressed.
    subjects += re.findall(r"[A-Z](?:(?<=[a-z,] .)|(?<=[ぁ-ん、].))[a-z]{2,}[A-Za-z0-9]*", text)
    short = [subject for subject in dict.fromkeys(subjects) if 0 < size(subject) <= 30]
    return [subject for subject in short if subject.isprintable() and "<" not in subject]
