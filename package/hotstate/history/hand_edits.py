"""Whatever differs from the journal's last version of a file is a hand edit."""

import os
from functools import cached_property

from hotstate import layout
from hotstate.bundle.conflict_copies import find_conflict_copies
from hotstate.bundle.snapshot import MISSING, REFERENCE_FOLDERS, is_reference
from hotstate.entry import Entry
from hotstate.fs.atomic import TEMPORARY_SUFFIX
from hotstate.fs.files import TextFile, UnreadableFile, is_link, modified_ns, normalize_line_ends
from hotstate.history.versions import Versions
from hotstate.json_types import JsonObject
from hotstate.markdown.document import Document
from hotstate.memory import journal
from hotstate.memory.store import Store, from_archive
from hotstate.memory.transfer import document_of, without_secrets
from hotstate.text.words import terms

PLAIN_COPY = b"\0plain copy "  # starts the one line that stands for a file of which we keep no text
_LARGEST_REFERENCE = 2 << 20
_NOT_KEPT = ("runtime", layout.JOURNAL, ".gitignore", ".prettierrc")
_OWN_TEXTS = (layout.ARCHIVE, layout.INDEX, *layout.IN_PRIVATE_FOLDER.values(), layout.MANIFEST)
_MOST_COMPARISONS = 100_000


def changed_files(store: Store, versions: Versions) -> dict[str, Document | None]:
    """Each with its contents as the journal will have them, or None if it is gone."""
    snapshot, bundle = store.snapshot, store.context.bundle
    tops = [name for name in bundle.listing("") if name not in _NOT_KEPT]
    on_disk = [name for top in tops for name in list(bundle.walk(top)) or [top]]
    changes: dict[str, Document | None] = {}
    for name in dict.fromkeys((*snapshot.files, *versions.names(), *on_disk)):
        before = versions.data(name)
        try:
            data = None if name in snapshot.branch_files else _kept_form(store, name, before)
        except UnreadableFile:  # it is reported as that, and compared once it can be read
            continue
        if data is None and before is not None:
            changes[name] = None
        elif data is not None and data != before:
            is_parsed = name in snapshot.files and name not in layout.MANIFESTS
            document = store.document(name) if is_parsed else document_of(name, data)
            document = without_secrets(document)
            if data.startswith(PLAIN_COPY):
                document.lines = [data.decode().rstrip()]
            if before is None or document.lines != versions.lines(name):
                changes[name] = document
    return changes


def _kept_form(store: Store, name: str, before: bytes | None) -> bytes | None:
    snapshot, bundle = store.snapshot, store.context.bundle
    if name in snapshot.files:
        data = normalize_line_ends(snapshot.files[name])
        if data != before and not snapshot.text_file(name).is_utf8:
            raise UnreadableFile(name, "is not text")
        if data.count(b"\n") > layout.MAX_FILE_LINES:
            raise UnreadableFile(name, layout.TOO_MANY_LINES)
        return data
    if snapshot.read_errors.get(name, MISSING) != MISSING:
        raise UnreadableFile(name, snapshot.read_errors[name])
    path = os.path.join(bundle.root, name)
    if name.endswith((TEMPORARY_SUFFIX, "~")) or "/." in f"/{name}":
        return None
    if is_link(path) or not os.path.isfile(path):
        return None
    stand_in = PLAIN_COPY + f"{bundle.size(name)} {modified_ns(path)}\n".encode()
    is_small_reference = is_in_references(name) and bundle.size(name) <= _LARGEST_REFERENCE
    if stand_in == before or not (is_small_reference or name in _OWN_TEXTS):
        return stand_in
    data = normalize_line_ends(bundle.read(name) or b"")
    is_text = TextFile(data).is_utf8 and data.count(b"\n") <= layout.MAX_FILE_LINES
    return data if data == before or is_text else stand_in


def is_in_references(name: str) -> bool:
    return name.partition("/")[0] in REFERENCE_FOLDERS and name not in layout.ENTRY_FILES


def record_of(changes: dict[str, Document | None], versions: Versions) -> JsonObject:
    """It has no events, so it says only what the files hold now."""
    files: JsonObject = {}
    for name, document in changes.items():
        splices = _splices(versions.lines(name), document.lines if document else [])
        files[name] = {"splices": splices} if document else {"splices": splices, "deleted": True}
    return journal.new_record(journal.HAND_EDIT) | {"events": [], "files": files}


def _splices(old: list[str], new: list[str]) -> list[tuple[int, int, list[str]]]:
    """The last one comes first, so that each leaves the positions of the others as they are."""
    if not new or new[: len(old)] == old:
        start = len(old) if new else 0
        return [(start, len(old) - start, new[start:])]
    from difflib import SequenceMatcher  # slow to import, and most edits only append

    steps = SequenceMatcher(None, old, new).get_opcodes()
    return [(i, j - i, new[k:m]) for tag, i, j, k, m in reversed(steps) if tag != "equal"]


class Comparison:
    """What the changed files gained and lost, entry by entry."""

    def __init__(
        self, store: Store, changes: dict[str, Document | None], versions: Versions
    ) -> None:
        self._store, self._changes, self._versions = store, changes, versions
        self.events: list[JsonObject] = []
        self.lost: dict[str, list[int]] = {}  # for an accident: the lost entries' lines, by file

    def compare(self, is_accident: bool = False) -> None:
        """A line or two that a person deletes is a save. With `is_accident`, any loss is one."""
        for name, now in self._changes.items():
            self._compare(name, now, is_accident)
        if self.lost:
            self.lost = {name: [] for name, now in self._changes.items() if not now} | self.lost

    def _compare(self, name: str, now: Document | None, is_accident: bool) -> None:
        before = self._versions.data(name) or b""
        is_memory = name in layout.ENTRY_FILES or name.startswith("state/")
        is_memory = is_memory or _is_own_reference(name)
        if before.startswith(PLAIN_COPY):
            if now is None and is_memory:
                self.lost[name] = []
                self.events.append({"what": "deleted", "id": name})
            return
        if not is_memory and name != layout.ARCHIVE:
            return
        is_appended = now is not None and now.text.encode().startswith(before)
        good = document_of(name, b"" if is_appended else before)
        entries = now.entries if now and now.is_text else []
        if is_appended:  # the usual edit, in which only the new lines need a look
            old_lines = before.count(b"\n")
            entries = [entry for entry in entries if entry.end > old_lines]
        old, new = ({(e.heading, e.words) for e in found} for found in (good.entries, entries))
        typed = [entry for entry in entries if (entry.heading, entry.words) not in old]
        gone = [entry for entry in good.entries if (entry.heading, entry.words) not in new]
        reworded = _rewordings(gone, typed)
        for entry in from_archive(gone) if name == layout.ARCHIVE else gone:
            became = {"became": reworded[entry].id} if entry in reworded else {}
            self.events.append(journal.removal_of(entry, name) | became)
        if name in layout.ENTRY_FILES:
            self.events += [journal.event_of("typed", entry) for entry in typed]
        elif typed and is_memory:
            self.events.append({"what": "typed in", "id": name})
        lost = [e for e in gone if e not in reworded and is_missing(e, self._present)]
        is_most = name in layout.ENTRY_FILES and len(lost) > max(1, len(good.entries) / 2)
        is_emptied = now is None or not now.text.strip()
        if lost and is_memory and (is_accident or is_most or is_emptied):
            self.lost[name] = [entry.start for entry in lost]

    @cached_property
    def _present(self) -> set[str]:
        """An entry may have moved to another file, or its file may have been renamed."""
        others = [e for now in self._changes.values() if now for e in now.entries]
        return keys_of(own_entries(self._store) + others)


def _is_own_reference(name: str) -> bool:
    is_copy = find_conflict_copies([name], list(layout.ENTRY_FILES))
    return is_in_references(name) and is_reference(name) and not is_copy


def own_entries(store: Store) -> list[Entry]:
    """All that the bundle's entry files and tasks hold."""
    names = [name for name in layout.ENTRY_FILES if name not in store.snapshot.branch_files]
    names += map(layout.state_file, store.task_names())
    return [entry for name in names for entry in store.document(name).entries]


def keys_of(entries: list[Entry]) -> set[str]:
    """An entry is still there if one of these is: its stored id, or its words."""
    return {key for entry in entries for key in (entry.stored_id, entry.words) if key}


def is_missing(entry: Entry, present: set[str]) -> bool:
    return present.isdisjoint(keys_of([entry]))


def _rewordings(gone: list[Entry], new: list[Entry]) -> dict[Entry, Entry]:
    """Typed text has no id. If new text has most of its words, it was edited and not lost."""
    typed = [entry for entry in gone if not entry.stored_id]
    if not typed or len(typed) * len(new) > _MOST_COMPARISONS:
        return {}
    unused, pairs = {entry: terms(entry.text) for entry in new}, {}
    for entry in typed:
        own = terms(entry.text)
        alike = [e for e, other in unused.items() if 2 * len(own & other) > len(own | other)]
        if alike:
            pairs[entry] = alike[0]
            del unused[alike[0]]
    return pairs
