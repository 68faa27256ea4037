"""The bundle's other files, cut into passages that search can rank like entries."""

from hotstate.bundle.snapshot import is_reference
from hotstate.entry import Entry
from hotstate.fs.files import TextFile, UnreadableFile
from hotstate.layout import ARCHIVE, state_file
from hotstate.markdown.document import Document
from hotstate.memory.state import State
from hotstate.memory.store import Store


def passages(store: Store, with_archive: bool) -> tuple[list[Entry], dict[str, str]]:
    """The passages, each with its file and line as its source; and the files that were skipped."""
    bundle = store.context.bundle
    names = [n for extra in store.snapshot.extras for n in list(bundle.walk(extra)) or [extra]]
    names += [name for name in bundle.walk("archive") if with_archive and name != ARCHIVE]
    found = [_passage_of(task) for task in store.tasks() if task.is_open()]
    skipped: dict[str, str] = {}
    # The note does not count our README as a reference, but a user may have added to it.
    for name in ("references/README.md", *filter(is_reference, names)):
        try:
            document = Document(name, TextFile(bundle.read(name)), "reference")
        except UnreadableFile as error:
            skipped[name] = error.reason
            continue
        if document.read_error:
            skipped[name] = document.read_error
        if not document.is_text:
            continue
        for entry in document.entries:
            entry.meta = {**entry.meta, "source": f"{name}:{entry.start + 1}"}
            found.append(entry)
    return found, skipped


def _passage_of(task: State) -> Entry:
    text = "\n".join([f"Task {task.workstream}", *task.view().lines()])
    return Entry("state", text, meta={"source": state_file(task.workstream)})
