"""Where a bundle's safety copy is: in git's own folder, which git never cleans or commits."""

import os

from hotstate.bundle.checkout import find_checkout
from hotstate.bundle.context import Context
from hotstate.fs.files import Folder, UnreadableFile, is_link, is_within
from hotstate.layout import COPY_ID
from hotstate.text.strings import short_hash

COPIES = "hotstate"  # in the repository's git folder
SYNCED = ".synced"  # in a copy, and beside the baseline: `Snapshot.sync_mark` when it was written


class CopyLocation:
    """`folder` is None if the project is not in a git repository."""

    def __init__(self, context: Context) -> None:
        self._bundle = context.bundle
        checkout = context.checkout
        if (
            context.workspace != context.root
            or not checkout
            or not is_within(context.root, checkout.top)
        ):
            checkout = find_checkout(context.root)
        self.checkout = checkout = None if context.is_personal else checkout
        self.folder: Folder | None = None
        if checkout and checkout.common and not is_link(checkout.common):
            self._git = Folder(checkout.common)
            inside = context.root[len(checkout.top) + 1 :].replace(os.sep, "/")
            self._project = f"{COPIES}/{short_hash(inside) if inside else 'root'}"
            own = f"worktree-{checkout.worktree}" if checkout.worktree else "main"
            self.folder = self._open(f"{self._project}/{own}")

    def read(self, name: str) -> bytes | None:
        return self.folder.read_if_possible(name) if self.folder else None

    def bundle_was_wiped(self) -> bool:
        """The copy is of a bundle that is gone. It then stays as it is, until it is restored."""
        copy_id = (self.read(COPY_ID) or b"").split()[:1]
        return (
            bool(copy_id) and (self._bundle.read_if_possible(COPY_ID) or b"").split()[:1] != copy_id
        )

    def of_worktrees(self) -> list[Folder]:
        """The copies that linked worktrees made of their own bundles."""
        if self.folder is None or (self.checkout and self.checkout.worktree):
            return []
        found = (self._open(name) for name in self._git.listing(self._project))
        return [folder for folder in found if folder and folder.root != self.folder.root]

    def of_earlier_places(self) -> list[Folder]:
        """The copies that this bundle left behind when its folder was renamed."""
        own_id = (self._bundle.read_if_possible(COPY_ID) or b"").split()[:1]
        projects = self._git.listing(COPIES) if self.folder and own_id else []
        names = (name for p in projects if p != self._project for name in self._git.listing(p))
        folders = filter(None, map(self._open, names))
        return [f for f in folders if (f.read_if_possible(COPY_ID) or b"").split()[:1] == own_id]

    def _open(self, name: str) -> Folder | None:
        try:
            return Folder(self._git.path(name))
        except UnreadableFile:  # behind a link
            return None
