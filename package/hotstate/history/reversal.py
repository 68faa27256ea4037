"""Reverse one record's change to one file, and leave what others have changed there since."""

from hotstate.errors import UserError
from hotstate.json_types import JsonObject
from hotstate.layout import ARCHIVE, ENTRY_FILES, JOURNAL, is_team_file
from hotstate.markdown.document import Document
from hotstate.memory import journal
from hotstate.memory.draft import Draft, lines_hash


def reverse(draft: Draft, name: str, change: JsonObject) -> bool:
    """False if the file is as it was before. Raises ValueError for a damaged record."""
    if name == JOURNAL or name.startswith("runtime/"):
        raise ValueError(name)
    draft.check_writable(name)
    document = draft.document(name)
    now, entries = lines_hash(document.lines), list(document.entries)
    if now == change["before"] != change["after"]:
        return False
    if now == change["after"]:
        for start, old, new in reversed(change["splices"]):
            document.splice(start, start + len(new), old)
        if lines_hash(document.lines) != change["before"]:
            raise ValueError(name)
    elif name not in (*ENTRY_FILES, ARCHIVE) or not _reverse_among_others(document, change):
        raise UserError(
            f"{name} was edited by hand or by another chat after that change, and undo would "
            "overwrite that. Nothing was changed; use `edit`, `forget` or `restore ID`."
        )
    if is_team_file(name):
        draft.write_team_file(name, list(document.lines))
    elif name in ENTRY_FILES:
        kept = {(entry.heading, entry.words) for entry in document.entries}
        gone = [entry for entry in entries if (entry.heading, entry.words) not in kept]
        draft.record["events"] += [journal.removal_of(entry, name) for entry in gone]
    return True


def _reverse_among_others(document: Document, change: JsonObject) -> bool:
    """The lines that it wrote must still be there, and no other entry may read differently."""
    written = {line for _, _, new in change["splices"] for line in new}
    others = [e for e in document.entries if document.lines[e.end - 1] not in written]
    for _, old, new in reversed(change["splices"]):
        lines = document.lines
        places = [at for at in range(len(lines)) if new and lines[at : at + len(new)] == new]
        if len(places) != 1:
            return False
        document.splice(places[0], places[0] + len(new), old)
    now = {(entry.heading, entry.text) for entry in document.entries}
    return all((entry.heading, entry.text) in now for entry in others)
