"""Keep the bundle out of git, and closed to whoever may not read a file in it."""

import os
import sys

from hotstate.fs.atomic import write_copy
from hotstate.fs.files import Folder
from hotstate.layout import ENTRY_FILES, IGNORE_ALL

_OTHER_USERS = (0o070, 0o007)  # the permission bits of the group, and of all others
_READ = 0o044


def guard_private_files(bundle: Folder) -> None:
    """Call this before any write. It creates the bundle's folder if there is none."""
    if (bundle.read(".gitignore") or b"").split() != IGNORE_ALL.split():
        write_copy(bundle, ".gitignore", IGNORE_ALL)
    # The journal, the archive and the caches repeat the text of any file.
    names = [*ENTRY_FILES, *bundle.walk("state"), *bundle.walk("references")]
    names += {name.partition("/")[0] for name in names}
    close_like(bundle.root, [os.path.join(bundle.root, name) for name in names])


def close_like(folder: str, sources: list[str]) -> None:
    """Take from `folder` the access of each class of user that can't read one of `sources`."""
    if sys.platform == "win32":  # there a file inherits the access list of its folder
        return
    info = os.stat(folder)
    mode = info.st_mode
    for source in filter(os.path.lexists, sources):
        readers = os.lstat(source).st_mode & _READ
        mode &= ~sum(bits for bits in _OTHER_USERS if not readers & bits)
    if mode != info.st_mode and os.geteuid() in (0, info.st_uid):
        os.chmod(folder, mode)
