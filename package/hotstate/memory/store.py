"""The whole memory, parsed, with the reason why any entry is withheld."""

from collections import Counter
from collections.abc import Callable

from hotstate import layout
from hotstate.bundle import manifest, watch
from hotstate.bundle.anchors import Anchors
from hotstate.bundle.snapshot import MISSING, Snapshot
from hotstate.errors import UserError
from hotstate.fs.files import UnreadableFile
from hotstate.fs.text_file import TextFile
from hotstate.markdown.document import Document
from hotstate.markdown.entry import ARCHIVED, CONFLICT, DUPLICATE, RETIRED, SECRET, Entry
from hotstate.memory.baseline import Baseline
from hotstate.memory.retirements import Retirements
from hotstate.memory.state import State
from hotstate.text.secrets import mask
from hotstate.text.words import has_fragment, text_key


class NoSuchEntry(UserError):
    pass


class Store:
    def __init__(self, snapshot: Snapshot) -> None:
        self.reload(snapshot)

    def reload(self, snapshot: Snapshot) -> None:
        self.snapshot, self.context = snapshot, snapshot.context
        self.documents: dict[str, Document] = {}
        self._entries: list[Entry] | None = None
        self.baseline = Baseline(snapshot)
        self.anchors = Anchors(self.context)
        self.read_retirements()

    def read_retirements(self) -> None:
        self.retirements = Retirements(self.snapshot.text_file(layout.RETIREMENTS).text)

    def document(self, name: str) -> Document:
        if name not in self.documents:
            if name.startswith("archive/"):  # the note does not depend on it
                file = TextFile(self.context.bundle.read(name))
            else:
                file = self.snapshot.text_file(name)
            self.documents[name] = Document(name, file, layout.ENTRY_FILES.get(name, "state"))
        return self.documents[name]

    def state(self, workstream: str) -> State:
        return State(workstream, self.document(layout.state_file(workstream)))

    @property
    def entries(self) -> list[Entry]:
        """Every entry, kind by kind, in file order."""
        if self._entries is None:
            self._entries = []
            for name in layout.ENTRY_FILES:
                if name in self.snapshot.files or name in self.documents:
                    self._entries += self._checked_entries(self.document(name))
            _flag_conflicting_versions(self._entries)
        return self._entries

    def invalidate(self) -> None:
        self._entries = None

    def swap(self, old: Entry | None, new: Entry | None) -> None:
        """Follow a small change without checking every entry again, which a batch can't afford."""
        if self._entries is not None:
            at = self._entries.index(old) if old else len(self._entries)
            self._entries[at : at + 1] = [new] if new else []

    def live(self) -> list[Entry]:
        """The entries, without duplicates and without retired ones that a merge brought back."""
        return [
            entry for entry in self.entries if entry.withheld_reason not in (DUPLICATE, RETIRED)
        ]

    def archived(self) -> list[Entry]:
        entries = []
        present = {entry.words for entry in self.live()}
        for stored in (
            self.document(layout.VANISHED).entries + self.document(layout.ARCHIVE).entries
        ):
            entry = stored.revised(kind=stored.meta.get("kind", "fact"))
            if "vanished" in entry.meta and entry.words in present:
                continue  # it came back, as when git returns to a branch
            entry.set_context((stored.meta["under"],) if "under" in stored.meta else ())
            entry.withheld_reason = ARCHIVED
            entry.start, entry.end = stored.start, stored.end
            entries.append(entry)
        return entries

    def read_errors(self) -> dict[str, str]:
        """Each file that could not be read whole, and why."""
        files = self.snapshot.files
        names = [name for name in files if name in layout.ENTRY_FILES or name.startswith("state/")]
        read_errors = {name: self.document(name).read_error for name in names}
        read_errors[layout.MANIFEST] = (
            manifest.error_of(files[layout.MANIFEST]) if layout.MANIFEST in files else ""
        )
        return {
            name: why for name, why in {**read_errors, **self.snapshot.read_errors}.items() if why
        }

    def encoding_guesses(self) -> dict[str, str]:
        """Each file whose encoding was guessed, and a warning about it."""
        warnings = {
            name: self.snapshot.text_file(name).guess_warning for name in self.snapshot.files
        }
        return {name: warning for name, warning in warnings.items() if warning}

    def is_team_file(self, name: str) -> bool:
        return name in layout.SHARED_MEMORY and layout.RETIREMENTS in self.snapshot.files

    def check_writable(self, name: str) -> None:
        if (read_error := self.snapshot.read_errors.get(name, MISSING)) != MISSING:
            raise UnreadableFile(name, read_error)

    def find(self, wanted: str, archived: bool = False, whole_conflict: bool = False) -> Entry:
        """The entry with this id, or the only one that holds this text."""
        matches = matching(self.live(), wanted)
        if not matches and archived:
            retired = [entry for entry in self.entries if entry.withheld_reason == RETIRED]
            matches = list({e.id: e for e in matching(retired + self.archived(), wanted)}.values())
        if whole_conflict and len({entry.chain_id for entry in matches}) == 1:
            return matches[-1]
        if not matches:
            unread = "".join(f" ({name} {why}.)" for name, why in self.read_errors().items())
            raise NoSuchEntry(f"No entry matches {wanted!r}. Find its id with `search`.{unread}")
        return only_match(matches, wanted, lambda e: f"{e.id}  {e.kind}: {e.full_text}")

    def put_back_by_hand(self, name: str) -> list[Entry]:
        """Retired entries that came back while git merged nothing, as by `git restore`."""
        document, retired = self.document(name), self.retirements.ids
        suspects = [entry for entry in document.entries if entry.id in retired] if retired else []
        if not suspects or self.baseline.has_git_moved() or self.baseline.read(name) is None:
            return []
        before = Document(name, TextFile(self.baseline.read(name)), document.kind)
        known = {entry.id for entry in before.entries}
        return [entry for entry in suspects if entry.id not in known]

    def _checked_entries(self, document: Document) -> list[Entry]:
        entries, has_secret = document.entries, document.may_hold_secret()
        verdicts = self._verdicts_of_team(document)
        is_kept_private = document.name in layout.PRIVATE_FILES.values()
        check_anchors = self.anchors.reasons
        is_published = self.is_team_file(document.name)
        of_team = set()
        if is_kept_private and entries:
            team = (e for e in self._entries or () if e.kind == document.kind)
            of_team = {e.duplicate_key() for e in team if not e.withheld_reason}
        seen: dict[tuple[str | None, ...], Entry] = {}
        texts = Counter([entry.text for entry in entries])
        for entry in reversed(entries):
            reason = entry.parse_error
            if verdicts:
                reason = verdicts.get(entry) or reason
            if entry.meta:
                reason = reason or (CONFLICT if "conflict" in entry.meta else "")
                if "watch" in entry.meta:
                    entry.changed = self._changed_files(entry)
            if has_secret and reason != RETIRED and "secret" not in entry.meta:
                reason = SECRET if entry.has_secret() else reason
            if not reason and (of_team or texts[entry.text] > 1):
                key = entry.duplicate_key()
                newer = seen.setdefault(key, entry)
                if key in of_team and not entry.pinned:
                    reason = DUPLICATE
                elif newer is not entry and not entry.number:  # a step may be repeated
                    if entry.pinned and not newer.pinned:
                        newer.withheld_reason, seen[key] = DUPLICATE, entry
                    else:
                        reason = DUPLICATE
            entry.withheld_reason, entry.check_anchors = reason, check_anchors
            if is_kept_private:
                entry.is_kept_private = True
            elif is_published:
                entry.is_published = True
        return entries

    def _verdicts_of_team(self, document: Document) -> dict[Entry, str]:
        """What `retired.txt` says about the entries of a shared file."""
        retired = self.retirements
        if not retired.ids or document.name not in layout.SHARED_MEMORY:
            return {}
        put_back = self.put_back_by_hand(document.name)
        listed = [e for e in document.entries if e.id in retired.ids and e not in put_back]
        counts = Counter(entry.id for entry in listed)
        others = (self.document(name) for name in layout.SHARED_MEMORY if name != document.name)
        if listed:  # `promote` moves an entry to another file
            counts.update(e.stored_id for other in others for e in other.entries)
        return {entry: retired.verdict(entry, counts[entry.id] > 1) for entry in listed}

    def _changed_files(self, entry: Entry) -> tuple[str, ...]:
        now = self.snapshot.watched
        return tuple(
            name
            for name, known in watch.parse_watched(entry.meta["watch"]).items()
            if name in now and (now[name] == watch.GONE or known not in ("", now[name]))
        )


def matching(entries: list[Entry], wanted: str) -> list[Entry]:
    """By id, else by whole text, else by fragment. Case and wrapping do not matter."""
    fragment = text_key(wanted)
    if by_id := [entry for entry in entries if (entry.stored_id or entry.id) == fragment]:
        return by_id
    found = [entry for entry in entries if fragment and fragment in entry.match_key]
    found = [entry for entry in found if has_fragment(entry.match_key, fragment)]
    # The words of an introduction are also in the context of every item below it.
    if any(entry.gives_context for entry in found):
        found = [entry for entry in found if fragment in text_key(entry.text)] or found
    return [entry for entry in found if text_key(entry.text) == fragment] or found


def only_match(matches: list[Entry], wanted: str, describe: Callable[[Entry], str]) -> Entry:
    if len(matches) > 1:
        listed = "".join("\n  " + " ".join(mask(describe(e)).split())[:100] for e in matches[:8])
        raise UserError(
            f"{wanted!r} matches {len(matches)} entries. Name one more exactly:{listed}"
        )
    return matches[0]


def _flag_conflicting_versions(entries: list[Entry]) -> None:
    """After a merge, two texts may have one id or replace the same entry. Withhold both."""
    first: dict[str, Entry] = {}
    disputed = set()
    in_effect = [
        e for e in entries if e.stored_id and e.withheld_reason not in (RETIRED, DUPLICATE)
    ]
    chain_ids = [entry.meta.get("replaces") or entry.stored_id for entry in in_effect]
    if len(set(chain_ids)) == len(chain_ids):
        return
    for entry, chain_id in zip(in_effect, chain_ids, strict=True):
        earlier = first.setdefault(chain_id, entry)
        if earlier.text != entry.text and earlier.words != entry.words:
            disputed.add(chain_id)
        elif earlier.text != entry.text or earlier.is_kept_private != entry.is_kept_private:
            entry.withheld_reason = entry.withheld_reason or DUPLICATE  # rewrapped, or copied
    if not disputed:
        return
    for entry in in_effect:
        if entry.chain_id in disputed and entry.withheld_reason != SECRET:
            entry.withheld_reason = CONFLICT
