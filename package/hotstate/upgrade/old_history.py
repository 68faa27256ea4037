"""Format 1 kept its history in several stores. The journal takes in what they hold."""

import os
import shutil

from hotstate import layout
from hotstate.bundle.context import Context
from hotstate.bundle.mirror import find_mirror
from hotstate.bundle.snapshot import Snapshot
from hotstate.entry import Entry
from hotstate.fs.atomic import write_files
from hotstate.fs.files import Folder
from hotstate.history.current import History
from hotstate.history.hand_edits import is_in_references
from hotstate.json_types import JsonObject
from hotstate.markdown.document import Document
from hotstate.memory import journal
from hotstate.memory.store import Store, from_archive
from hotstate.memory.transfer import document_of, without_secrets
from hotstate.upgrade.encodings import readable
from hotstate.upgrade.originals import ORIGINALS, keep_original
from hotstate.upgrade.other_bundles import merge_bundle, own_files

_VANISHED, _LOST = "archive/vanished.md", "archive/lost"
_SEEN, _COPY_ID = "runtime/seen", ".copy-id"
_CURRENT = layout.state_file(layout.DEFAULT_WORKSTREAM)
_FLAT_NAMES = {name.replace("/", "-"): name for name in (*layout.ENTRY_FILES, _CURRENT)}


def safety_copies(context: Context) -> list[Folder]:
    """This bundle's copy first, and then those of the bundles that worktrees had."""
    mirror = find_mirror(context)
    if mirror is None or not context.checkout:
        return []
    project, _, of_worktree = os.path.basename(mirror.root).partition("-")
    copies = Folder(os.path.join(os.path.dirname(mirror.root), project))
    names = ["main", *(name for name in copies.listing("") if name.startswith("worktree-"))]
    if of_worktree:  # of a bare repository
        names = [f"worktree-{context.checkout.worktree}"]
    return [Folder(copies.path(name)) for name in names]


def restore_wiped_bundle(context: Context, copy: Folder) -> list[str]:
    bundle, copy_id = context.bundle, (copy.read(_COPY_ID) or b"").split()[:1]
    if not copy_id or copy_id == (bundle.read(_COPY_ID) or b"").split()[:1]:
        return []
    names = [name for name in own_files(copy) if name not in (layout.JOURNAL, _COPY_ID)]
    missing = {name: copy.read_if_possible(name) for name in names if not bundle.modified(name)}
    wanted = (name for name in missing if "/" in name or name == layout.MANIFEST)
    write_files(bundle, {name: missing[name] for name in wanted if missing[name]})
    merge_bundle(context, copy, [name for name in names if name not in missing], "safety-copy", "")
    old, new = journal.read_bytes(copy), journal.read_bytes(bundle)
    records = new if new.startswith(old) else old + new
    write_files(bundle, {layout.JOURNAL: records, _COPY_ID: copy.read(_COPY_ID)})
    return [f"Restored {layout.BUNDLE} from its safety copy."]


def import_old_stores(context: Context, copy: Folder | None) -> None:
    bundle = context.bundle
    history = History(Store(Snapshot(context)), quiet=True)
    vanished = from_archive(document_of("", bundle.read(_VANISHED)).entries)
    if events := [_removal(entry) for entry in vanished if "vanished" in entry.meta]:
        history.add(journal.new_record(journal.HAND_EDIT) | {"events": events, "quiet": True})
    if lost := _documents(bundle, _LOST):
        history.assume(lost)
        history.take_in_hand_edits(is_accident=True)
    seen = _documents(bundle, _SEEN) or (_documents(copy, "") if copy else {})
    if seen:
        history.assume(seen)
        history.take_in_hand_edits()
    history.save()
    for name in filter(is_in_references, copy.walk() if copy else ()):
        data = copy.read_if_possible(name) if copy and not bundle.modified(name) else None
        if data and name not in seen | lost:  # a deleted reference, which only the copy still has
            keep_original(bundle, f"{ORIGINALS}/deleted/{name}", data)
    for folder in filter(bundle.modified, (_LOST, _SEEN)):
        shutil.rmtree(bundle.path(folder))
    write_files(bundle, {_VANISHED: None})


def remove_copies(context: Context, copies: list[Folder]) -> None:
    """In a sandbox this fails, and the next hook removes them when it writes the mirror."""
    for copy in copies:
        shutil.rmtree(copy.root, ignore_errors=True)
    if not copies or not os.path.exists(copies[0].root):  # or the bundle would seem wiped
        write_files(context.bundle, {_COPY_ID: None})


def _documents(folder: Folder, inside: str) -> dict[str, Document | None]:
    """The entry files, tasks and references of a store, without the files that git tracked."""
    found: dict[str, Document | None] = {}
    for kept in folder.walk(inside):
        name = kept.removeprefix(f"{inside}/")
        name = _FLAT_NAMES.get(name, name)
        if name in layout.ENTRY_FILES or name.startswith("state/") or is_in_references(name):
            document = document_of(name, readable(folder.read_if_possible(kept)))
            if document.file.data and not document.read_error:
                found[name] = without_secrets(document)
    was_shared = folder.modified(f"{inside}/{layout.OLD_BRANCH_MARK}".lstrip("/"))
    return {n: d for n, d in found.items() if not (was_shared and n in layout.BRANCH_FILES)}


def _removal(stored: Entry) -> JsonObject:
    entry = stored.revised(vanished="", by="", became="")
    became = {"became": stored.meta["became"]} if "became" in stored.meta else {}
    return journal.removal_of(entry, entry.file) | became
