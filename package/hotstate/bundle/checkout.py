"""A git work tree, read from `.git` itself: starting git would double a hook's time."""

import os
from functools import cached_property

from hotstate.fs.files import UnreadableFile, is_within, read_file

_REFTABLE_DUMMY = ".invalid"  # in a reftable repository, the HEAD file names this branch

_SKIPPED = b"\x40\0"  # in the index: the flag "skip-worktree", which stands just before a name


class Checkout:
    def __init__(self, top: str, git: str, head: str) -> None:
        self.top, self.git = top, git  # `git` is this work tree's own git folder
        self.branch = _branch(git, head)
        self.worktree = ""  # git's unique name for it, if this is a linked worktree
        self.main = ""  # the main checkout of a linked worktree; a bare repository has none
        self.common = ""  # the repository's git folder; "" unless git itself surely made the link
        if git == os.path.join(top, ".git"):
            self.common = git
        elif _points_back(git, top):
            worktrees, self.worktree = os.path.split(git)
            self.common = os.path.dirname(worktrees)
            is_bare = b"\tbare = true" in _read(os.path.join(self.common, "config"))
            if os.path.basename(self.common) == ".git" and not is_bare:
                self.main = os.path.dirname(self.common)
        elif any(is_within(git, os.path.join(up, ".git", "modules")) for up in ancestors(top)[1:]):
            self.common = git  # a submodule

    def in_main(self, folder: str) -> str:
        """The counterpart of `folder` in the main checkout."""
        return self.main + folder[len(self.top) :] if self.main else folder

    def leaves_out(self, path: str) -> bool:
        """Whether a sparse checkout omits `path`, a file or a folder, or that is not known."""
        if not self._is_sparse:
            return False
        parts = path[len(self.top) + 1 :].replace(os.sep, "/").encode(errors="replace").split(b"/")
        # The index lists the file, a file in the folder, or a whole folder above it.
        names = [b"/".join(parts) + end for end in (b"\0", b"/")]
        names += [b"/".join(parts[:count]) + b"/\0" for count in range(1, len(parts))]
        has_whole_names = self._index.startswith((b"DIRC\0\0\0\2", b"DIRC\0\0\0\3"))
        return not has_whole_names or any(_SKIPPED + name in self._index for name in names)

    @cached_property
    def _is_sparse(self) -> bool:
        files = (os.path.join(self.git, "config.worktree"), os.path.join(self.common, "config"))
        setting = b"".join(map(_read, files)).lower().partition(b"sparsecheckout = ")[2]
        return setting.startswith(b"true")

    @cached_property
    def _index(self) -> bytes:
        return _read(os.path.join(self.git, "index"))


def ancestors(folder: str) -> list[str]:
    """`folder` and every folder above it, nearest first."""
    found = [folder]
    while (parent := os.path.dirname(found[-1])) != found[-1]:
        found.append(parent)
    return found


def find_checkout(folder: str) -> Checkout | None:
    for top in ancestors(folder):
        git = os.path.join(top, ".git")
        if os.path.isfile(git):
            git = os.path.realpath(os.path.join(top, _first_line(git).removeprefix("gitdir: ")))
        # Codex's sandbox shows an empty .git in its start folder: only a HEAD counts.
        if head := _first_line(os.path.join(git, "HEAD")):
            return Checkout(top, git, head)
    return None


def folders_up_to_top(folder: str) -> list[str]:
    """`folder` and those above it in its work tree, nearest first. Without git, only itself."""
    checkout, folders = find_checkout(folder), ancestors(folder)
    return folders[: folders.index(checkout.top) + 1] if checkout else [folder]


def _branch(git: str, head: str) -> str:
    branch = head.partition("ref: refs/heads/")[2]
    if branch == _REFTABLE_DUMMY:
        branch = _branch_in_reftable(os.path.join(git, "reftable"))
    for rebase in ("rebase-merge", "rebase-apply"):  # HEAD is detached meanwhile
        if not branch:
            branch = _first_line(os.path.join(git, rebase, "head-name")).partition("refs/heads/")[2]
    return branch


def _branch_in_reftable(folder: str) -> str:
    """The newest table that has HEAD decides. A record is a key, a number and its value."""
    for name in reversed(_read(os.path.join(folder, "tables.list")).decode("latin-1").split()):
        start = _read(os.path.join(folder, os.path.basename(name)))[:4096]
        key = start.find(b"HEAD", 0, 200)
        while key > 0 and start[key - 2 : key] not in (b"\0\x21", b"\0\x23"):  # a commit, or a name
            key = start.find(b"HEAD", key + 1, 200)
        if key > 0:
            at = start.find(b"refs/heads/", key, key + 24) if start[key - 1] == 0x23 else -1
            target = start[at : at + start[at - 1]] if at > 0 else b""
            return target.decode(errors="replace").removeprefix("refs/heads/")
    return ""


def _points_back(git: str, top: str) -> bool:
    # Anyone can write a .git file; only git writes the pointer back from the repository.
    back = _first_line(os.path.join(git, "gitdir"))
    is_worktree = os.path.basename(os.path.dirname(git)) == "worktrees"
    return is_worktree and bool(back) and os.path.realpath(os.path.join(git, back, "..")) == top


def _read(path: str) -> bytes:
    try:
        return read_file(path, path) or b""
    except (UnreadableFile, ValueError):
        return b""


def _first_line(path: str) -> str:
    return _read(path).decode("utf-8", "replace").partition("\n")[0].strip().replace("\0", "")
