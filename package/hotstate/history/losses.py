"""What an accident took, and is still missing."""

from hotstate.history.hand_edits import PLAIN_COPY, is_in_references, keys_of, own_entries
from hotstate.history.versions import LostFile
from hotstate.memory.store import Store
from hotstate.memory.transfer import document_of


class Loss:
    """`good` is the last version of `file` that had the `entries`."""

    def __init__(self, store: Store, lost: LostFile, present: set[str]) -> None:
        self.file, self.was_deleted = lost.name, lost.was_deleted
        self.is_plain_copy = lost.data.startswith(PLAIN_COPY)  # only the mirror has its contents
        self.good = document_of(lost.name, b"" if self.is_plain_copy else lost.data)
        is_reference = is_in_references(lost.name)
        if is_reference and not self.is_plain_copy:
            now = document_of(lost.name, store.context.bundle.read_if_possible(lost.name))
            present = keys_of(now.entries)
        lines = set(lost.lines)
        entries = [entry for entry in self.good.entries if entry.start in lines]
        self.entries = [entry for entry in entries if present.isdisjoint(keys_of([entry]))]
        is_gone = is_reference and not store.context.bundle.modified(lost.name)
        self.count = int(is_gone) if self.is_plain_copy else len(self.entries)


def losses_in(store: Store, files: list[LostFile]) -> list[Loss]:
    present = keys_of(own_entries(store))
    return [Loss(store, file, present) for file in files]
