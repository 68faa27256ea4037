"""What git runs: `merge-driver BASE OURS THEIRS PATH`. The result replaces OURS."""

import sys

from hotstate.errors import UserError
from hotstate.fs.files import read_file
from hotstate.fs.text_file import TextFile
from hotstate.layout import ENTRY_FILES, RETIREMENTS
from hotstate.markdown.document import Document
from hotstate.merge.three_way import merge_files


def main(arguments: list[str]) -> int:
    """Exit status 1 leaves OURS as it was, and the stored command then lets git merge by lines."""
    try:
        *paths, name = arguments
        base, ours, theirs = (TextFile(read_file(path, path)) for path in paths)
        if name.endswith(RETIREMENTS):
            merged = _merge_retirements(base.text, ours.text, theirs.text).encode()
        else:
            kind = next(kind for file, kind in ENTRY_FILES.items() if name.endswith(file))
            merged = merge_files(*(Document(name, file, kind) for file in (base, ours, theirs)))
        with open(paths[1], "wb") as file:
            file.write(merged)
    except (OSError, UserError, ValueError, StopIteration) as error:
        print(f"hotstate: merging by lines instead of by entry. {error}", file=sys.stderr)
        return 1
    return 0


def _merge_retirements(base: str, ours: str, theirs: str) -> str:
    """Its lines are a set: what either side added is added, and what either removed is removed."""
    before, after = set(base.splitlines()), set(theirs.splitlines())
    lines = [line for line in ours.splitlines() if line in after or line not in before]
    lines += [line for line in theirs.splitlines() if line not in before]
    return "".join(line + "\n" for line in dict.fromkeys(lines))
