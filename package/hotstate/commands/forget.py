"""Move entries to the archive, or erase them."""

import contextlib
from collections.abc import Callable

from hotstate.bundle.context import Context
from hotstate.bundle.mirror import find_mirror, is_up_to_date
from hotstate.commands.common.result import ONE_LINE_HINT, Result, brief, whole
from hotstate.commands.common.transaction import save
from hotstate.entry import Entry
from hotstate.errors import UsageError, UserError
from hotstate.fs.files import TextFile
from hotstate.history.purge import erase, files_with, find_anywhere
from hotstate.history.restore import past_entries
from hotstate.json_types import JsonObject
from hotstate.layout import ARCHIVE, INDEXES, JOURNAL
from hotstate.memory.draft import Draft
from hotstate.memory.store import matching
from hotstate.note.compile import compile_note, write_hot_state
from hotstate.text.secrets import mask
from hotstate.upgrade.encodings import convert_originals_with


def run(context: Context, entries: list[str], purge: bool = False) -> Result:
    if not purge:
        found, saved = save(context, "forget", lambda draft: _forget(draft, entries))
        lines = [f"Moved {e.kind} {e.id} to {ARCHIVE}: {whole(e)}" for e in found]
        data: JsonObject = {"text": found[0].masked(found[0].text)}
    else:  # its reply does not repeat the text
        (found, files), saved = save(context, "purge", lambda draft: _purge(draft, entries))
        names = ", ".join(f"{entry.kind} {entry.id}" for entry in found)
        lines, data = [f"Erased {names} from: {', '.join(files)}."], {"purged_from": files}
        lines.append("Git history, backups and chat transcripts may still hold it.")
        mirror = find_mirror(context)
        if mirror and mirror.listing("") and not is_up_to_date(mirror, context.bundle):
            saved.notices.append(
                "The mirror in git's folder can't be written from here, and still holds it. "
                "The next hook or command that can write there erases it."
            )
    data |= {"id": found[0].id, "kind": found[0].kind, "ids": [entry.id for entry in found]}
    return Result(lines, data, saved.notices)


def apply(draft: Draft, entry: Entry) -> Entry:
    draft.log_event("forgotten", entry)
    draft.retire(entry)
    if "\n" in entry.text:
        draft.notices.append(ONE_LINE_HINT)
    _mention_empty_heading(draft, entry)
    for other in draft.live() if entry.is_published else ():
        if other.kind == entry.kind and other.duplicate_key() == entry.duplicate_key():
            draft.notices.append(
                f"{other.file} says the same, and still holds: `forget {other.id}`."
            )
    return entry


def find_all(find: Callable[[str], Entry], words: list[str]) -> list[Entry]:
    """Several must be ids, or a text without its quotes could remove an entry for each word."""
    if len(words) == 1:
        return [find(words[0])]
    found = {}
    for word in words:
        with contextlib.suppress(UserError):
            found[word] = find(word)
        if word not in found or found[word].id != word.lower():
            raise UsageError(
                f"{word[:60]!r} is not the id of one entry, so nothing was changed. Give several "
                "entries by their ids, or put one text of several words in quotes."
            )
    return list({entry.id: entry for entry in found.values()}.values())


def _forget(draft: Draft, words: list[str]) -> list[Entry]:
    found = find_all(draft.find, words)
    for entry in sorted(found, key=lambda entry: -entry.start):  # items before their introduction
        apply(draft, draft.current(entry))
    return found


def _purge(draft: Draft, words: list[str]) -> tuple[list[Entry], list[str]]:
    found = find_all(lambda word: find_anywhere(draft, word), words)
    # This archives a hand-written HOT_STATE.md now, so that the purge covers that copy too.
    write_hot_state(draft.snapshot, compile_note(draft).body)
    files: set[str] = set()
    for entry in found:
        convert_originals_with(draft.context.bundle, entry.text)
        files.update(erase(draft, entry))
        _mention_empty_heading(draft, entry)
    if found[0].id != words[0].lower():
        _mention_other_texts(draft, words[0])
    return found, sorted(files)


def _mention_other_texts(draft: Draft, words: str) -> None:
    names = files_with(draft, words)
    instructions = (TextFile(draft.context.bundle.read_if_possible(name)).text for name in INDEXES)
    is_ours = any(words in text for text in instructions)  # the journal has a copy of those
    if is_ours and not matching(past_entries(draft), words):
        names = [name for name in names if name != JOURNAL]
    if names:
        draft.notices.append(
            f"The words that you gave are also in other texts, in: {', '.join(names[:10])}. "
            "Find those with `search --all`, and purge them too."
        )


def _mention_empty_heading(draft: Draft, entry: Entry) -> None:
    heading = entry.heading
    is_in_use = any(other.heading.startswith(heading) for other in draft.entries)
    if heading and not entry.is_published and not is_in_use:
        draft.notices.append(
            f"Its heading ({brief(mask(heading), 60)}) is still in the file, but now out of "
            "the note. If the heading itself matters, `remember` it; if not, delete it."
        )
