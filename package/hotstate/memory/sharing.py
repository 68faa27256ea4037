"""What git may track of a shared bundle."""

import os

from hotstate.bundle.layout import BUNDLE, INDEX, KIND_FILES, MANIFEST, RETIREMENTS, SHARED_KINDS
from hotstate.fs.files import Folder

SHARED_MEMORY = tuple(KIND_FILES[kind] for kind in SHARED_KINDS)
SHARED_FILES = (".gitattributes", MANIFEST, INDEX, RETIREMENTS, *SHARED_MEMORY)
# The .gitignore itself stays untracked: a checkout of an older branch would otherwise remove it,
# and git would then see every private file.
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
    """A new clone or worktree of a shared bundle has no .gitignore, and may save before `init`."""
    if bundle.read(".gitignore") is None and is_shared(os.path.dirname(bundle.root)):
        from hotstate.fs.atomic import Replacement, replace_files  # hooks seldom need it

        rules = with_rules(".gitignore", None)
        replace_files([Replacement(bundle.path(".gitignore"), None, rules)])
