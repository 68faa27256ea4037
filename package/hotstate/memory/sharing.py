"""What git may track of a shared bundle."""

import os

from hotstate.fs.files import Folder
from hotstate.layout import (
    BUNDLE,
    RETIREMENTS,
    SHARED_FILES,
    SHARED_MEMORY,
)

# The .gitignore itself stays untracked: a checkout of an older branch would otherwise remove it,
# and git would then see every private file.
IGNORE_ALL = b"*\n"
RULES = {
    ".gitignore": ["*", "!/canonical/", "!/decisions/", *(f"!/{name}" for name in SHARED_FILES)],
    ".gitattributes": [f"/{name} text=auto merge=union" for name in (*SHARED_MEMORY, RETIREMENTS)],
}


def is_shared(project: str) -> bool:
    return os.path.exists(os.path.join(project, BUNDLE, RETIREMENTS))


def with_rules(name: str, data: bytes | None) -> bytes:
    """A git rules file, with whichever of our lines it lacks."""
    data = data or b""
    missing = [rule for rule in map(str.encode, RULES[name]) if rule not in data.splitlines()]
    joint = b"\n" if missing and data and not data.endswith(b"\n") else b""
    return data + joint + b"".join(rule + b"\n" for rule in missing)


def guard_private_files(bundle: Folder) -> None:
    """A clone may get a shared bundle, and save, before `init` has written the rules for it."""
    old = bundle.read(".gitignore")
    if is_shared(os.path.dirname(bundle.root)) and old in (None, b"", IGNORE_ALL):
        new = with_rules(".gitignore", old)
    elif old == b"":
        new = IGNORE_ALL
    else:
        return
    from hotstate.fs.atomic import Replacement, replace_files  # hooks seldom need it

    replace_files([Replacement(bundle.path(".gitignore"), old, new)])
