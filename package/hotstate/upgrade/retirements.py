"""`retired.txt`: what a team had retired, even if a union merge brought its line back.

Each line is `retire KEY TAG` or `restore KEY TAG`. KEY is an id (the entry is gone) or
`id:hash` (that version of it is). A restore cancels only the retirement with its TAG.
"""

import hashlib

from hotstate.entry import Entry
from hotstate.upgrade.versions import reprs_of_release_1_0, stable_repr


class Retirements:
    def __init__(self, text: str) -> None:
        rows = [row for row in map(str.split, text.splitlines()) if len(row) == 3]
        restored = {(key, tag) for word, key, tag in rows if word == "restore"}
        self._keys = {k for word, k, tag in rows if word == "retire" and (k, tag) not in restored}

    def has_retired(self, entry: Entry, has_other_version: bool) -> bool:
        """An old version with no newer one beside it was put back, as by `git restore`."""
        is_old_version = not self._keys.isdisjoint(_names_of_version(entry))
        return is_old_version and (has_other_version or entry.id in self._keys)

    def disputes(self, entry: Entry) -> bool:
        """For an entry that is not retired: one clone removed it while another edited it."""
        return entry.id in self._keys


def _names_of_version(entry: Entry) -> set[str]:
    """Every name that this version may have had: in release 1.0, or before it was rewrapped."""
    contents = [
        (entry.kind, text, sorted(entry.meta.items())) for text in (entry.text, entry.words)
    ]
    forms = [form for c in contents for form in (stable_repr(c), *reprs_of_release_1_0(c))]
    return {f"{entry.id}:{hashlib.sha256(form.encode()).hexdigest()[:8]}" for form in forms}
