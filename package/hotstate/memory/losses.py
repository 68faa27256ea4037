"""Text that left its file without a command. Reading this changes nothing.

The rule: once a command or hook has seen a text, it can be found again, whoever removed it.
"""

from hotstate.bundle.snapshot import is_reference
from hotstate.layout import ENTRY_FILES, LOST_FOLDER
from hotstate.markdown.document import Document
from hotstate.markdown.entry import Entry
from hotstate.memory.baseline import original_name
from hotstate.memory.store import Store
from hotstate.memory.transfer import document_of
from hotstate.text.words import terms

_MOST_COMPARISONS = 100_000


class Loss:
    """`good` is the last version of `file` that had the `entries`."""

    def __init__(self, file: str, good: Document, entries: list[Entry]) -> None:
        self.file, self.good, self.entries = file, good, entries
        self.rewordings: dict[Entry, Entry] = {}  # the entry that each of these became
        # A line or two that a person deletes is a save.
        self.is_accident = False
        self.lost = entries  # without those that are there in another wording


def new_losses(store: Store) -> list[Loss]:
    """Those since a writer last saw the files. An earlier wording counts too."""
    snapshot, baseline = store.snapshot, store.baseline
    changes = dict(baseline.changes(snapshot))
    losses = []
    texts: set[str] = set()
    for name, data in changes.items():
        before = baseline.read(name)
        if not before or (data or b"").startswith(before):
            continue
        good = document_of(name, before)
        now = store.document(name) if name in snapshot.files else document_of(name, data)
        if now.read_error or not good.is_text:
            continue  # a damaged file is reported as that
        if not texts:  # it may have moved to another file, or the file may have been renamed
            others = (document_of(n, new) for n, new in changes.items() if n not in ENTRY_FILES)
            texts = {e.words for e in _present(store) + [e for d in others for e in d.entries]}
        if gone := [entry for entry in good.entries if entry.words not in texts]:
            loss = Loss(name, good, gone)
            missing = missing_entries(store, gone)
            loss.rewordings = _rewordings(missing, good, now)
            lost = [e for e in missing if e not in loss.rewordings]
            is_most = name in ENTRY_FILES and len(lost) > 1 and 2 * len(lost) > len(good.entries)
            loss.is_accident = bool(lost) and (is_most or not now.text.strip())
            loss.lost = lost
            losses.append(loss)
    return losses


def recorded_losses(store: Store) -> list[Loss]:
    """The accidents that a writer has seen, and that nobody has yet restored or accepted."""
    losses = []
    bundle = store.context.bundle
    for kept in filter(is_reference, store.snapshot.lost):
        name = original_name(LOST_FOLDER, kept)
        good = document_of(name, bundle.read_if_possible(kept))
        missing = missing_entries(store, good.entries)
        if good.kind == "reference":
            back = {
                entry.words for entry in document_of(name, bundle.read_if_possible(name)).entries
            }
            missing = [entry for entry in missing if entry.words not in back]
        loss = Loss(name, good, missing)
        loss.is_accident = True
        losses.append(loss)
    return losses


def missing_entries(store: Store, earlier: list[Entry]) -> list[Entry]:
    """Those that are in no file now, in any wording."""
    present = _present(store)
    ids = {entry.stored_id for entry in present} - {""}
    candidates = [entry for entry in earlier if entry.stored_id not in ids]
    if not candidates:
        return []
    texts = {entry.words for entry in present}
    return [entry for entry in candidates if entry.words not in texts and entry.id not in ids]


def _present(store: Store) -> list[Entry]:
    tasks = (store.state(name).document for name in store.snapshot.workstreams())
    return [*store.entries, *store.copies.values()] + [
        entry for task in tasks for entry in task.entries
    ]


def _rewordings(gone: list[Entry], before: Document, now: Document) -> dict[Entry, Entry]:
    """Typed text has no id. If new text has most of its words, it was edited and not lost."""
    typed = [entry for entry in gone if not entry.stored_id]
    old_texts = {entry.text for entry in before.entries} if typed else set()
    new = [entry for entry in now.entries if typed and entry.text not in old_texts]
    if len(typed) * len(new) > _MOST_COMPARISONS:
        return {}
    unused, pairs = {entry: terms(entry.text) for entry in new}, {}
    for entry in typed:
        own = terms(entry.text)
        alike = [e for e, other in unused.items() if 2 * len(own & other) > len(own | other)]
        if alike:
            pairs[entry] = alike[0]
            del unused[alike[0]]
    return pairs
