"""Format 1 gave a linked worktree a bundle of its own. Their memory moves to the clone's."""

import os

from hotstate import git, layout
from hotstate.bundle.checkout import find_checkout
from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import REFERENCE_FOLDERS, Snapshot, is_reference
from hotstate.bundle.tasks import file_name
from hotstate.fs.atomic import write_files
from hotstate.fs.files import Folder, is_link
from hotstate.memory.state import State
from hotstate.memory.store import Store
from hotstate.memory.transfer import document_of
from hotstate.upgrade.encodings import readable
from hotstate.upgrade.originals import ORIGINALS, add_private, free_name, keep_original
from hotstate.upgrade.shared_files import TRACKED_FILES, convert_shared_files

_NOT_MEMORY = (".copy-id", ".synced", "position", ".gitignore", ".prettierrc")


def merge_other_bundles(context: Context, safety_copies: list[Folder]) -> list[str]:
    """The copies matter for the worktrees that were removed."""
    notices = []
    for worktree in _worktrees(context):
        source = Folder(os.path.join(worktree.workspace, layout.BUNDLE))
        if is_link(source.root) or not any(map(source.modified, layout.OWN_BUNDLE_MARKS)):
            continue
        tracked = set(git.ask(source.root, "ls-files"))
        task = file_name(worktree.branch)
        names = [name for name in own_files(source) if name not in tracked]
        merge_bundle(context, source, names, os.path.basename(worktree.workspace), task)
        try:
            notices += convert_shared_files(worktree, is_other_worktree=True)
            _remove(source, list({*names, *source.walk("runtime")} - tracked))
            notices.append(f"Moved the memory of the worktree {worktree.workspace} to this bundle.")
        except OSError:
            notices.append(f"Copied the memory in {source.root}. Run `init` there to remove it.")
    for copy in safety_copies:
        merge_bundle(context, copy, own_files(copy), os.path.basename(copy.root), "")
    return notices


def _worktrees(context: Context) -> list[Context]:
    """This project, as each linked worktree sees it."""
    main = find_checkout(context.root)
    if not main or main.worktree or not main.common:
        return []
    repository, found = Folder(main.common), []
    for name in repository.listing("worktrees"):
        link = os.fsdecode(repository.read_if_possible(f"{name}/gitdir")).strip()
        top = os.path.dirname(os.path.realpath(os.path.join(main.common, name, link)))
        worktree = Context(context.root, top, context.program)
        if link and worktree.workspace != context.root:
            found.append(worktree)
    return found


def own_files(source: Folder) -> list[str]:
    is_shared = source.modified(layout.OLD_BRANCH_MARK)
    names = [name for name in source.walk() if not name.startswith("runtime/")]
    return [name for name in names if not (is_shared and name in TRACKED_FILES)]


def merge_bundle(context: Context, source: Folder, names: list[str], label: str, task: str) -> None:
    """A file that is in the archive already was merged before, so it is passed over."""
    bundle = context.bundle
    for name in names:
        data, original = source.read_if_possible(name), f"{ORIGINALS}/{label}/{name}"
        is_memory = data and name not in _NOT_MEMORY
        if not is_memory or bundle.read(free_name(bundle, original, data)) == data:
            continue
        text = readable(data) or b""
        document = document_of(name, text)
        if name in layout.ENTRY_FILES:
            store = Store(Snapshot(context))
            known = {(e.id, e.words) for e in store.entries + store.archived()}
            new = [entry for entry in document.entries if (entry.id, entry.words) not in known]
            add_private(context, document, new)
        elif document.kind == "state" and State("", document).is_open():
            if not any(bundle.read_if_possible(other) == text for other in bundle.listing("state")):
                is_default = name == layout.state_file(layout.DEFAULT_WORKSTREAM)
                place = layout.state_file(task or label) if is_default else name
                write_files(bundle, {free_name(bundle, place, text): text})
        elif name.partition("/")[0] in REFERENCE_FOLDERS and is_reference(name):
            write_files(bundle, {free_name(bundle, name, text): text})
        keep_original(bundle, original, data)


def _remove(source: Folder, names: list[str]) -> None:
    """What can't be read was not archived, so it stays. The ignore file goes last."""
    unreadable = [name for name in names if source.size(name) and not source.read_if_possible(name)]
    for name in sorted(set(names) - set(unreadable), key=lambda name: name == ".gitignore"):
        if name != ".gitignore" or not unreadable:
            os.unlink(source.path(name))
    for folder, _, _ in os.walk(source.root, topdown=False):
        if not os.listdir(folder):
            os.rmdir(folder)
