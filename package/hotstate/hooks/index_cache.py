"""The entry index, and what the note holds, kept in `runtime/` until the memory changes."""

import contextlib
import json

from hotstate.bundle.activity import id_key
from hotstate.bundle.anchors import Anchors
from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.bundle.tasks import choose_workstream
from hotstate.cues.index import EntryIndex, build_index
from hotstate.entry import Entry
from hotstate.errors import UserError
from hotstate.fs.atomic import write_copy
from hotstate.fs.files import UnreadableFile
from hotstate.hooks.chat_record import make_runtime_folder
from hotstate.json_types import TYPE_CHECKING
from hotstate.layout import INDEX_FOLDER, JOURNAL, MAX_FILE_BYTES
from hotstate.note.frame import Frame
from hotstate.text.dates import today
from hotstate.text.strings import short_hash

if TYPE_CHECKING:
    from hotstate.memory.store import Store

_JOURNAL_END = 1 << 16  # bytes
_FORMAT = 7  # of the index; a project and the plugin may have different releases
_KEPT = 16  # chats with different tasks or worktrees have different notes, and each gets a file


class Deliverable:
    """What the prompt and tool hooks choose from. Entries are named by `delivery_key`."""

    def __init__(self, index: EntryIndex, in_note: dict[str, str], saved_today: list[str]) -> None:
        self.index = index
        self.in_note = in_note  # whole in the note as it would be compiled now, and with what words
        self.saved_today = saved_today  # by a chat, so perhaps after this chat got its note


def delivery_key(entry: Entry) -> str:
    """Changes when the entry is reworded or flagged, so that it then arrives once more."""
    return f"{id_key(entry.id)}{short_hash(f'{entry.words} {bool(entry.outdated)}')}"


def load_deliverable(snapshot: Snapshot) -> Deliverable:
    context, workstream = snapshot.context, choose_workstream(snapshot)
    variant = Frame(snapshot, workstream).variant
    name = f"{INDEX_FOLDER}/{short_hash(f'{workstream} {variant} {context.workspace}')}"
    validity = f"{snapshot.digest()} {today()} {_FORMAT}"
    header, _, data = context.bundle.read_if_possible(name, 8 * MAX_FILE_BYTES).partition(b"\n")
    with contextlib.suppress(ValueError, TypeError):  # if it is damaged, it is built again
        built_for, length, *note = json.loads(header)
        if (built_for, length) == (validity, len(data)):
            return Deliverable(EntryIndex(data, Anchors(context).reasons), *note)
    from hotstate.memory.store import Store

    found = build_deliverable(Store(snapshot), workstream)
    data = found.index.data
    header = json.dumps([validity, len(data), found.in_note, found.saved_today]).encode()
    # Parallel hooks may tear it, which the length in its header shows. That only costs time.
    with contextlib.suppress(OSError, UserError):
        make_runtime_folder(context, INDEX_FOLDER, _KEPT + 1)
        write_copy(context.bundle, name, header + b"\n" + data)
    return found


def build_deliverable(store: "Store", workstream: str) -> Deliverable:
    from hotstate.note.compile import compile_note

    note = compile_note(store, workstream)
    shown = [entry for entry in note.page.lines if note.page.has_whole(entry)]
    saved = _saved_by_chats_today(store.context)
    return Deliverable(
        EntryIndex(build_index(note.records).data, store.anchors.reasons),
        {delivery_key(entry): " ".join(note.page.lines[entry][2:].split()) for entry in shown},
        [delivery_key(entry) for entry in shown if entry.id in saved],
    )


def _saved_by_chats_today(context: Context) -> set[str]:
    from hotstate.memory.journal import Journal

    try:
        journal = Journal(context.bundle, max(0, context.bundle.size(JOURNAL) - _JOURNAL_END))
    except (OSError, UnreadableFile):  # the note reports it
        return set()
    recent = (r for r in journal.records if r.get("chat") and r["at"].startswith(today()))
    return {str(event.get("id")) for record in recent for event in record["events"]}
