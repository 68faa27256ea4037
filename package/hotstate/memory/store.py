"""The whole memory, parsed, with the reason why any entry is withheld."""

from collections import Counter
from collections.abc import Callable

from hotstate import layout
from hotstate.bundle import watch
from hotstate.bundle.anchors import Anchors
from hotstate.bundle.snapshot import MISSING, Snapshot
from hotstate.entry import ARCHIVED, CONFLICT, DUPLICATE, SECRET, Entry
from hotstate.errors import UserError
from hotstate.fs.files import TextFile, UnreadableFile
from hotstate.markdown.document import Document
from hotstate.memory.state import State
from hotstate.memory.team import Team, id_in
from hotstate.text.dates import today
from hotstate.text.secrets import find_secret, mask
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
        self.anchors = Anchors(self.context)
        self.team = Team(snapshot.team)
        self._copies: dict[str, Entry] = {}

    @property
    def copies(self) -> dict[str, Entry]:
        """By id, the private copies that are not among the entries, as the team's file wins."""
        return self._copies if self.entries else {}

    def document(self, name: str) -> Document:
        if name not in self.documents:
            is_task = name.startswith("state/")
            if is_task or name in layout.ENTRY_FILES or layout.is_team_file(name):
                file = self.snapshot.text_file(name)
            else:  # the note does not depend on it
                file = TextFile(self.context.bundle.read(name))
            self.documents[name] = Document(name, file, layout.ENTRY_FILES.get(name, "state"))
        return self.documents[name]

    def task_names(self) -> list[str]:
        """With those that are not written yet."""
        new = [name for name, document in self.documents.items() if document.is_changed]
        tasks = [layout.task_in(name) for name in new if name.startswith("state/")]
        return sorted({*self.snapshot.workstreams(), *tasks})

    def state(self, workstream: str) -> State:
        return State(workstream, self.document(layout.state_file(workstream)))

    def tasks(self) -> list[State]:
        return list(map(self.state, self.snapshot.workstreams()))

    @property
    def entries(self) -> list[Entry]:
        """Every entry, kind by kind: the team's, and then the others in file order."""
        if self._entries is None:
            self._entries, self._copies = [], {}
            team = self.team.entries()
            unreadable = [*self.team.read_errors, *self.snapshot.read_errors]
            team_ids = {*(entry.id for entry in team), *map(id_in, unreadable)}
            for kind in layout.KIND_FILES:
                of_team = [entry for entry in team if entry.kind == kind]
                self._entries += self._checked(of_team, self._own_entries(kind, team_ids))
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
        """The entries, without duplicates."""
        return [entry for entry in self.entries if entry.withheld_reason != DUPLICATE]

    def next_expiry(self) -> str:
        expiries = (entry.expires for entry in self.entries if "expires" in entry.meta)
        return min((day for day in expiries if day > today()), default="")

    def archived(self) -> list[Entry]:
        return from_archive(self.document(layout.ARCHIVE).entries)

    def read_errors(self) -> dict[str, str]:
        """Each file that could not be read whole, and why."""
        files = self.snapshot.files
        names = [name for name in files if name in layout.ENTRY_FILES or name.startswith("state/")]
        read_errors = {name: self.document(name).read_error for name in names}
        read_errors |= {layout.MANIFEST: self.snapshot.manifest.error, **self.team.read_errors}
        return {name: why for name, why in (read_errors | self.snapshot.read_errors).items() if why}

    def check_writable(self, name: str) -> None:
        if name in self.snapshot.branch_files:
            raise UserError(
                f"On this branch git tracks {name}, so nothing was changed. Make the change on "
                f"a branch that has {layout.TEAM}/."
            )
        if (read_error := self.snapshot.read_errors.get(name, MISSING)) != MISSING:
            raise UnreadableFile(name, read_error)

    def find(self, wanted: str, archived: bool = False, whole_conflict: bool = False) -> Entry:
        """The entry with this id, or the only one that holds this text."""
        matches = matching(self.live(), wanted)
        if not matches and archived:
            matches = list({e.id: e for e in matching(self.archived(), wanted)}.values())
        if whole_conflict and len({entry.chain_id for entry in matches}) == 1:
            return matches[-1]
        if not matches:
            unread = "".join(f" ({name} {why}.)" for name, why in self.read_errors().items())
            raise NoSuchEntry(f"No entry matches {wanted!r}. Find its id with `search`.{unread}")
        return only_match(matches, wanted, lambda e: f"{e.id}  {e.kind}: {e.full_text}")

    def _own_entries(self, kind: str, team_ids: set[str]) -> list[Entry]:
        found = []
        for name in (name for name, own in layout.ENTRY_FILES.items() if own == kind):
            if name not in self.snapshot.files and name not in self.documents:
                continue
            document = self.document(name)
            entries = document.entries
            if name != layout.KIND_FILES[kind]:
                for entry in entries:
                    entry.stored_in = name
            self._withhold_damaged(entries, document.may_hold_secret())
            if team_ids and name not in self.snapshot.branch_files:
                self._copies |= {e.id: e for e in entries if e.stored_id in team_ids}
            found += [e for e in entries if e.stored_id not in team_ids] if team_ids else entries
        return found

    def _checked(self, of_team: list[Entry], own: list[Entry]) -> list[Entry]:
        """The entries of one kind. Of two that say the same, the team's or the newer one counts."""
        texts = [f"{entry.full_text} {entry.scope} {entry.meta}" for entry in of_team]
        self._withhold_damaged(of_team, bool(find_secret("\n".join(texts))))
        entries = of_team + own
        counts = Counter([entry.text for entry in entries])
        kept: dict[tuple[str | None, ...], Entry] = {}
        for entry in reversed(own + of_team) if len(counts) < len(entries) else ():
            if counts[entry.text] == 1 or entry.withheld_reason or entry.number:  # steps repeat
                continue
            other = kept.setdefault(entry.duplicate_key(), entry)
            if other is not entry and (other.pinned or not entry.pinned):
                entry.withheld_reason = DUPLICATE
            elif other is not entry and other.is_published == entry.is_published:
                other.withheld_reason, kept[entry.duplicate_key()] = DUPLICATE, entry
        for entry in entries if self.snapshot.team else ():
            entry.owner = "team" if entry.is_published else "private"
        return entries

    def _withhold_damaged(self, entries: list[Entry], may_hold_secret: bool) -> None:
        """It also gives each entry the means to tell whether it is outdated."""
        check_anchors = self.anchors.reasons
        for entry in entries:
            is_secret = may_hold_secret and entry.has_secret()
            entry.withheld_reason = SECRET if is_secret else entry.parse_error
            entry.check_anchors = check_anchors
            if "watch" in entry.meta:
                entry.changed = self._changed_files(entry)

    def _changed_files(self, entry: Entry) -> tuple[str, ...]:
        now, known = self.snapshot.watched, watch.parse_watched(entry.meta["watch"])
        read = (name for name in known if name in now)
        return tuple(n for n in read if now[n] == watch.GONE or known[n] not in ("", now[n]))


def from_archive(stored_entries: list[Entry]) -> list[Entry]:
    """The entries as they were before `Draft.archive` put their kind and context in fields."""
    entries = []
    for stored in stored_entries:
        if stored.start == 0 and not stored.meta:
            continue  # the file's title
        fields = dict.fromkeys(("retired", "under", "number"), "")
        entry = stored.revised(None, stored.meta.get("kind", "fact"), **fields)
        entry.meta.pop("kind", None)
        entry.set_context((stored.meta["under"],) if "under" in stored.meta else ())
        entry.withheld_reason, entry.number = ARCHIVED, stored.meta.get("number", "")
        entry.start, entry.end = stored.start, stored.end
        entries.append(entry)
    return entries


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
        count = len(matches)
        raise UserError(f"{wanted!r} matches {count} entries. Name one more exactly:{listed}")
    return matches[0]


def _flag_conflicting_versions(entries: list[Entry]) -> None:
    """Two texts may have one id, or replace the same entry, as after a crash. Withhold both."""
    first: dict[str, Entry] = {}
    disputed = set()
    own = (entry for entry in entries if entry.stored_id and not entry.is_published)
    in_effect = [entry for entry in own if entry.withheld_reason != DUPLICATE]
    chain_ids = [entry.meta.get("replaces") or entry.stored_id for entry in in_effect]
    if len(set(chain_ids)) == len(chain_ids):
        return
    for entry, chain_id in zip(in_effect, chain_ids, strict=True):
        earlier = first.setdefault(chain_id, entry)
        if earlier.text != entry.text and earlier.words != entry.words:
            disputed.add(chain_id)
        elif earlier.text != entry.text or earlier.stored_in != entry.stored_in:
            entry.withheld_reason = entry.withheld_reason or DUPLICATE  # rewrapped, or copied
    for entry in in_effect if disputed else ():
        if entry.chain_id in disputed and entry.withheld_reason != SECRET:
            entry.withheld_reason = CONFLICT
