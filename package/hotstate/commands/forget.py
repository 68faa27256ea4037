"""Move an entry to the archive, or erase it."""

from dataclasses import dataclass

from hotstate.bundle.context import Context
from hotstate.bundle.copy_location import COPIES
from hotstate.commands.common.render import ONE_LINE_HINT, brief, whole, with_notices
from hotstate.commands.common.result import Result
from hotstate.commands.common.transaction import save
from hotstate.errors import UserError
from hotstate.fs.text_file import TextFile
from hotstate.json_types import JsonObject
from hotstate.layout import ARCHIVE, COPY_ID, DEFAULT_WORKSTREAM, ENTRY_FILES
from hotstate.markdown.entry import Entry
from hotstate.memory.draft import Draft
from hotstate.memory.purge import erase, find_anywhere
from hotstate.note.compile import compile_note, write_hot_state
from hotstate.recovery.safety_copy import erase_in_other_copies, is_fresh, note_purge
from hotstate.text.secrets import mask


@dataclass(frozen=True)
class Forgotten(Result):
    entry: Entry
    purged_from: list[str] | None  # the files that it was erased from, after --purge
    notices: list[str]

    def to_json(self) -> JsonObject:
        data: JsonObject = {"id": self.entry.id, "kind": self.entry.kind, "notices": self.notices}
        if self.purged_from is None:
            data["text"] = self.entry.masked(self.entry.text)
        else:
            data["purged_from"] = self.purged_from
        return data

    def describe(self) -> str:
        name = f"{self.entry.kind} {self.entry.id}"
        if self.purged_from is None:
            lines = [f"Moved {name} to {ARCHIVE}: {whole(self.entry)}"]
        else:
            lines = [
                f"Erased {name} from: {', '.join(self.purged_from)}.",
                "Git history, backups and chat transcripts may still hold it.",
            ]
        return with_notices(lines, self.notices)


def run(context: Context, entry: str, purge: bool = False) -> Forgotten:
    if purge:
        (found, files), saved = save(context, "purge", lambda draft: _purge(draft, entry))
        snapshot = saved.draft.snapshot
        if snapshot.copy.read(COPY_ID) and not snapshot.was_wiped and not is_fresh(snapshot):
            saved.notices.append(
                "The safety copy in git's folder can't be written from here, and still holds it. "
                "The next hook or command that can write there erases it."
            )
        return Forgotten(found, files, saved.notices)
    found, saved = save(context, "forget", lambda draft: apply(draft, entry))
    return Forgotten(found, None, saved.notices)


def apply(draft: Draft, wanted: str) -> Entry:
    entry = draft.find(wanted)
    draft.log_event("forgotten", entry)
    draft.retire(entry)
    if "\n" in entry.text:
        draft.notices.append(ONE_LINE_HINT)
    _mention_empty_heading(draft, entry)
    return entry


def _purge(draft: Draft, wanted: str) -> tuple[Entry, list[str]]:
    entry = find_anywhere(draft, wanted)
    # This archives a hand-written HOT_STATE.md now, so that the purge covers that copy too.
    write_hot_state(draft.snapshot, compile_note(draft, DEFAULT_WORKSTREAM).body)
    note_purge(draft.context.bundle)
    files, eraser = erase(draft, entry)
    try:
        erase_in_other_copies(draft.snapshot.copy, eraser)
    except (OSError, UserError):
        draft.notices.append(
            f"An older safety copy in .git/{COPIES}/ holds it too, and can't be written from here. "
            "Delete that folder."
        )
    _mention_other_work_trees(draft, entry)
    _mention_empty_heading(draft, entry)
    return entry, files


def _mention_other_work_trees(draft: Draft, entry: Entry) -> None:
    for copy in draft.snapshot.copy.others():
        texts = (TextFile(copy.read_if_possible(name)).text for name in ENTRY_FILES)
        if any(entry.text.partition("\n")[0] in text for text in texts):
            draft.notices.append(
                f"Another work tree has it too, in its own bundle and in {copy.root}. "
                "Run the same command in that work tree."
            )


def _mention_empty_heading(draft: Draft, entry: Entry) -> None:
    heading = entry.heading
    if heading and not any(other.heading.startswith(heading) for other in draft.entries):
        draft.notices.append(
            f"Its heading ({brief(mask(heading), 60)}) is still in the file, but now out of "
            "the note. If the heading itself matters, `remember` it; if not, delete it."
        )
