"""Entries that left their file without a command. Reading this changes nothing."""

from hotstate.bundle.snapshot import MISSING
from hotstate.fs.text_file import TextFile
from hotstate.layout import LOST_FOLDER, RETIREMENTS, SHARED_MEMORY
from hotstate.markdown.document import Document
from hotstate.markdown.entry import Entry
from hotstate.memory.baseline import BASELINE_FILES, flat_name
from hotstate.memory.store import Store
from hotstate.text.words import terms

_MOST_COMPARISONS = 100_000


class Loss:
    """`good` is the last version of `file` that had the `entries`."""

    def __init__(self, file: str, good: Document, entries: list[Entry]) -> None:
        self.file, self.good, self.entries = file, good, entries
        self.is_accident = False  # a line or two that a person deletes is a save
        self.was_replaced_by_pull = False  # a teammate's shared file took a private one's place


def new_losses(store: Store) -> list[Loss]:
    """Those since a writer last saw the files."""
    snapshot, baseline = store.snapshot, store.baseline
    losses = []
    for name, kind in BASELINE_FILES.items():
        before, now = baseline.read(name), snapshot.files.get(name, b"")
        is_unreadable = snapshot.read_errors.get(name, MISSING) != MISSING
        if (
            not before
            or is_unreadable
            or now.startswith(before)
            or baseline.was_changed_by_git(name)
        ):
            continue
        is_emptied = not snapshot.text_file(name).text.strip()
        if (kind == "state" and not is_emptied) or store.document(name).read_error:
            continue  # a state is rewritten all the time, and a damaged file is reported as that
        good = Document(name, TextFile(before), kind)
        if gone := _not_reworded(missing_entries(store, good.entries), good, store.document(name)):
            loss = Loss(name, good, gone)
            is_most = len(gone) > 1 and 2 * len(gone) > len(good.entries)
            loss.is_accident = is_emptied or is_most
            is_shared_now = name in SHARED_MEMORY and RETIREMENTS in snapshot.files
            loss.was_replaced_by_pull = is_shared_now and baseline.was_private
            losses.append(loss)
    return losses


def recorded_losses(store: Store) -> list[Loss]:
    """The accidents that a writer has seen, and that nobody has yet restored or accepted."""
    losses = []
    for name, kind in BASELINE_FILES.items():
        kept = flat_name(LOST_FOLDER, name)
        if kept in store.snapshot.lost:
            good = Document(name, TextFile(store.context.bundle.read_if_possible(kept)), kind)
            loss = Loss(name, good, missing_entries(store, good.entries))
            loss.is_accident = True
            losses.append(loss)
    return losses


def missing_entries(store: Store, earlier: list[Entry]) -> list[Entry]:
    """Those that are in no file now, in any wording, and that the team has not retired."""
    present = list(store.entries)
    for name in store.snapshot.workstreams():
        present += store.state(name).document.entries
    ids = {entry.stored_id for entry in present} - {""}
    candidates = [entry for entry in earlier if entry.stored_id not in ids]
    if not candidates:
        return []
    texts = {entry.words for entry in present}
    ids |= store.retirements.ids
    return [entry for entry in candidates if entry.words not in texts and entry.id not in ids]


def _not_reworded(gone: list[Entry], before: Document, now: Document) -> list[Entry]:
    """Typed text has no id. If new text has most of its words, it was edited and not lost."""
    old_texts = {entry.text for entry in before.entries} if gone else set()
    new = [entry for entry in now.entries if gone and entry.text not in old_texts]
    if len(gone) * len(new) > _MOST_COMPARISONS:
        return gone
    unused, lost = [terms(entry.text) for entry in new], []
    for entry in gone:
        own = terms(entry.text)
        alike = [other for other in unused if 2 * len(own & other) > len(own | other)]
        if alike and not entry.stored_id:
            unused.remove(alike[0])
        else:
            lost.append(entry)
    return lost
