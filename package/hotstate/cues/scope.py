"""The entries whose `path` field matches a file."""

from hotstate.cues.call import Call
from hotstate.cues.index import EntryIndex
from hotstate.entry import Entry
from hotstate.text.globs import globs_match


def scoped_to(call: Call, index: EntryIndex) -> list[Entry]:
    return matching_files(index.scoped() if call.files else [], call.files)


def matching_files(entries: list[Entry], files: list[str]) -> list[Entry]:
    scopes = {entry.value("path"): entry.paths for entry in entries if entry.paths}
    found = {key for key, globs in scopes.items() if any(globs_match(globs, f) for f in files)}
    return [entry for entry in entries if entry.value("path") in found]
