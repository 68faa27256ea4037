"""Where the journal's mirror is: in git's own folder, which git never cleans or commits."""

import os

from hotstate.bundle.checkout import find_checkout, folders_up_to_top
from hotstate.bundle.context import Context
from hotstate.fs.files import Folder, UnreadableFile, is_link, is_within
from hotstate.layout import JOURNAL
from hotstate.text.strings import short_hash

MIRRORS = "hotstate"  # in the repository's git folder
_COMPARED_BYTES = 256


def find_mirror(context: Context) -> Folder | None:
    """None if the project is not in a git repository. The folder may not exist yet."""
    checkout = context.checkout
    if not context.is_personal and not (checkout and is_within(context.root, checkout.top)):
        checkout = find_checkout(context.root)
    if not checkout or not checkout.common or is_link(checkout.common):
        return None
    inside = context.root[len(checkout.top) + 1 :].replace(os.sep, "/")
    name = short_hash(inside) if inside else "root"
    if checkout.worktree:  # of a bare repository, so it has a bundle of its own
        name += f"-{short_hash(checkout.worktree)}"
    try:
        return Folder(Folder(checkout.common).path(f"{MIRRORS}/{name}"))
    except UnreadableFile:  # behind a link
        return None


def find_wiped_project(cwd: str, program: str) -> Context | None:
    """`git clean -x` takes the bundle, but not the mirror."""
    for root in folders_up_to_top(cwd):
        context = Context(root, cwd, program)
        if (mirror := find_mirror(context)) and mirror.listing(""):
            return context
    return None


def is_start_of(first: Folder, second: Folder) -> bool:
    """Whether the second journal continues the first. Records have random ids, so its end tells."""
    size = first.size(JOURNAL)
    return size <= second.size(JOURNAL) and end_of(first, size) == end_of(second, size)


def is_up_to_date(mirror: Folder, bundle: Folder) -> bool:
    return mirror.size(JOURNAL) == bundle.size(JOURNAL) and is_start_of(mirror, bundle)


def end_of(folder: Folder, size: int) -> bytes:
    """The last bytes that the journal had when it was of this size."""
    start = max(0, size - _COMPARED_BYTES)
    return folder.read_part(JOURNAL, start, size - start)
