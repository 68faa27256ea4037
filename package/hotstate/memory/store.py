"""The whole memory, parsed, with each entry judged fit to show or held back."""

from collections.abc import Callable

from hotstate.bundle import manifest, watch
from hotstate.bundle.layout import ARCHIVE, KIND_FILES, MANIFEST, RETIREMENTS, state_file
from hotstate.bundle.sources import MISSING, Sources
from hotstate.errors import Refusal
from hotstate.fs.files import Unreadable
from hotstate.markdown.document import Document
from hotstate.markdown.entry import ARCHIVED, CONFLICT, DUPLICATE, RETIRED, SECRET, Entry
from hotstate.memory.retirements import Retirements
from hotstate.memory.state import State
from hotstate.text.secrets import find_secret, mask
from hotstate.text.words import same_text

_FILE_KINDS = {name: kind for kind, name in KIND_FILES.items()}


class NoSuchEntry(Refusal):
    pass


class Store:
    def __init__(self, sources: Sources) -> None:
        self.reload(sources)

    def reload(self, sources: Sources) -> None:
        self.sources, self.place = sources, sources.place
        self.documents: dict[str, Document] = {}
        self._entries: list[Entry] | None = None
        self.read_retirements()

    def read_retirements(self) -> None:
        self.retirements = Retirements(self.sources.files.get(RETIREMENTS, b""))

    def document(self, name: str) -> Document:
        if name not in self.documents:
            data = self.place.bundle.read(name) if name == ARCHIVE else self.sources.files.get(name)
            self.documents[name] = Document(name, data, _FILE_KINDS.get(name, "state"))
        return self.documents[name]

    def state(self, workstream: str) -> State:
        return State(workstream, self.document(state_file(workstream)))

    @property
    def entries(self) -> list[Entry]:
        """Every entry, kind by kind, in file order."""
        if self._entries is None:
            self._entries = []
            for name in KIND_FILES.values():
                self._entries += self._judged(self.document(name))
            _flag_rivals(self._entries)
        return self._entries

    def judge_again(self) -> None:
        self._entries = None

    def live(self) -> list[Entry]:
        """The entries, less repeated lines and those that a merge brought back."""
        return [entry for entry in self.entries if entry.hold not in (DUPLICATE, RETIRED)]

    def archived(self) -> list[Entry]:
        entries = []
        for stored in self.document(ARCHIVE).entries:
            entry = stored.revised(kind=stored.meta.get("kind", "fact"))
            entry.heading, entry.hold = stored.meta.get("under", ""), ARCHIVED
            entry.start, entry.end = stored.start, stored.end
            entries.append(entry)
        return entries

    def faults(self) -> dict[str, str]:
        """Each file that could not be read whole, and why."""
        files = self.sources.files
        names = [*KIND_FILES.values(), *map(state_file, self.sources.workstreams())]
        faults = {name: self.document(name).fault for name in names}
        faults[MANIFEST] = manifest.fault_of(files[MANIFEST]) if MANIFEST in files else ""
        return {name: why for name, why in {**faults, **self.sources.faults}.items() if why}

    def check_writable(self, name: str) -> None:
        if (fault := self.sources.faults.get(name, MISSING)) != MISSING:
            raise Unreadable(name, fault)

    def find(self, wanted: str, archived: bool = False, whole_conflict: bool = False) -> Entry:
        """The entry with this id, or the only one that holds this text."""
        matches = matching(self.live(), wanted)
        if not matches and archived:
            retired = [entry for entry in self.entries if entry.hold == RETIRED]
            matches = list({e.id: e for e in matching(retired + self.archived(), wanted)}.values())
        if whole_conflict and len({entry.lineage for entry in matches}) == 1:
            return matches[-1]
        if not matches:
            unread = "".join(f" ({name} {why}.)" for name, why in self.faults().items())
            raise NoSuchEntry(f"No entry fits {wanted!r}. Find its id with `search`.{unread}")
        return only(matches, wanted, lambda e: f"{e.id}  {e.kind}: {e.full_text}")

    def _judged(self, document: Document) -> list[Entry]:
        entries, retired = document.entries, self.retirements
        has_secret = document.may_hold_secret()
        seen: dict[tuple[str, str, str | None], Entry] = {}
        for entry in reversed(entries):
            hold = entry.flaw
            if retired.ids and entry.id in retired.ids:
                hold = retired.verdict(entry) or hold
            if has_secret and hold != RETIRED and "secret" not in entry.meta:
                hold = SECRET if find_secret(f"{entry.full_text} {entry.meta}") else hold
            if "watch" in entry.meta:
                entry.changed = self._changed_files(entry)
            if not hold:
                key = (entry.heading, entry.text, entry.meta.get("expires"))
                newer = seen.setdefault(key, entry)
                if newer is not entry and not document.is_step(entry):
                    if entry.pinned and not newer.pinned:
                        newer.hold, seen[key] = DUPLICATE, entry
                    else:
                        hold = DUPLICATE
            entry.hold = hold
        return entries

    def _changed_files(self, entry: Entry) -> tuple[str, ...]:
        now = self.sources.watched
        return tuple(
            name
            for name, known in watch.parse_watched(entry.meta["watch"]).items()
            if name in now and (now[name] == watch.GONE or known not in ("", now[name]))
        )


def matching(entries: list[Entry], wanted: str) -> list[Entry]:
    """By id, else by whole text, else by fragment. Case and wrapping do not matter."""
    fragment = same_text(wanted)
    if by_id := [entry for entry in entries if entry.id == fragment]:
        return by_id
    fits = [entry for entry in entries if fragment and fragment in same_text(entry.full_text)]
    return [entry for entry in fits if same_text(entry.text) == fragment] or fits


def only(matches: list[Entry], wanted: str, describe: Callable[[Entry], str]) -> Entry:
    if len(matches) > 1:
        listed = "".join("\n  " + " ".join(mask(describe(e)).split())[:100] for e in matches[:8])
        raise Refusal(f"{wanted!r} fits {len(matches)} entries. Name one more exactly:{listed}")
    return matches[0]


def _flag_rivals(entries: list[Entry]) -> None:
    """Two texts with one id, or that replace one entry, come from a merge: neither is fact."""
    first: dict[str, Entry] = {}
    disputed = set()
    standing = [e for e in entries if e.stored_id and e.hold not in (RETIRED, DUPLICATE)]
    for entry in standing:
        lineage = entry.meta.get("replaces") or entry.stored_id
        if first.setdefault(lineage, entry).text != entry.text:
            disputed.add(lineage)
    for entry in standing if disputed else ():
        if entry.lineage in disputed and entry.hold != SECRET:
            entry.hold = CONFLICT
