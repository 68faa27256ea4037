"""Check that an entry's paths and names are still where they were. `anchors/` records the places.

The record has a checksum, then one line for each entry: its `Entry.anchor_key`, and a row of JSON.
A row has `anchors`, the `branch` that they were found on, and a `search` while that is not over.
"""

import hashlib
import json
import os
from functools import cached_property

from hotstate.bundle.context import Context
from hotstate.fs.files import Folder, UnreadableFile
from hotstate.json_types import JsonObject
from hotstate.layout import ANCHORS, MAX_FILE_BYTES

# The types of anchor: a path that the entry gives in full, the end of a path, or a name in a file.
PATH, PATH_END, TEXT = "path", "end", "text"
CUT_OFF = "cut_off"  # in a row: the clone lacks the commit at which the entry was written
MAX_SEARCHED_FILE_BYTES = 1 << 20
HOOK_READ_BYTES = 8 << 20
_MOST_SEARCHES = 10
_MOST_WALKED = 5000  # files, in looking for one that moved; `list` and `review` look at all
# Without git, nothing says which files are generated.
_SKIPPED_FOLDERS = frozenset("node_modules venv build dist target out vendor __pycache__".split())


class Anchors:
    """Nothing is read until it is needed, and no file twice."""

    def __init__(self, context: Context) -> None:
        self._context, self._workspace = context, Folder(context.workspace)
        self._contents: dict[str, bytes | None] = {}
        self._bytes_left = HOOK_READ_BYTES if context.is_hook else 1 << 30
        self._searches_left = _MOST_SEARCHES if context.is_hook else 0
        self.checked: dict[str, list[str]] = {}  # each row that was checked, with its reasons

    @cached_property
    def rows(self) -> dict[str, str]:
        """The text of each row, by key."""
        return {line[:12]: line[13:] for line in self._text.splitlines()[1:]}

    @cached_property
    def stored(self) -> bytes:
        """The file as it was read."""
        return self._context.bundle.read_if_possible(ANCHORS, 4 * MAX_FILE_BYTES)

    @cached_property
    def _text(self) -> str:
        """A damaged record counts as empty, and is made again."""
        is_whole = self.stored[:13] == _checksum_line(self.stored[13:])
        return self.stored.decode(errors="replace") if is_whole else ""

    def encode(self) -> bytes:
        data = "".join([f"{key} {row}\n" for key, row in self.rows.items()]).encode()
        return _checksum_line(data) + data

    def reasons(self, key: str) -> list[str]:
        """What is gone of the entry with this key, and from where."""
        row = self._row(key)
        return self.check(row) if row else []

    def _row(self, key: str) -> str:
        """A tool hook needs only a few rows. To search for those is quicker than to split all."""
        if self._searches_left <= 0:
            return self.rows.get(key, "")
        self._searches_left -= 1
        start = self._text.find(f"\n{key} ") + 1
        return self._text[start + 13 : self._text.index("\n", start)] if start else ""

    def check(self, row: str) -> list[str]:
        if row not in self.checked:
            parsed = json.loads(row)
            reasons = list(filter(None, map(self._reason, parsed["anchors"])))
            branch = parsed.get("branch")
            where = f" (saved on {branch})" if branch and branch != self._context.branch else ""
            self.checked[row] = [reason + where for reason in reasons]
        return self.checked[row]

    def is_lost(self, anchor: JsonObject) -> bool:
        """Whether it is surely in none of its places. A file that can't be read may have it."""
        if anchor["type"] != TEXT:
            return not any(map(self._may_exist, anchor["files"]))
        name = anchor["name"].encode()
        contents = map(self._read, anchor["files"])
        return not any(data is None or count_word(data, name, 1) for data in contents)

    def _reason(self, anchor: JsonObject) -> str:
        """If the places themselves are gone, it has often only moved with them."""
        if not self.is_lost(anchor):
            return ""
        name, files = anchor["name"], anchor["files"]
        if anchor["type"] == TEXT:
            places = list(filter(self._may_exist, files)) or (files if anchor.get("gone") else [])
            return f"{name} is no longer in {', '.join(places)}" if places else ""
        is_sure = anchor["type"] == PATH or anchor.get("gone")
        is_sure = is_sure or any(self._may_exist(os.path.dirname(file)) for file in files)
        return f"{files[0]} is gone" if is_sure or not self._may_have_moved(name) else ""

    def _may_have_moved(self, name: str) -> bool:
        end, files = f"/{name.rstrip('/')}/", self._project_files
        return len(files) > _MOST_WALKED or any(end in f"/{file}/" for file in files)

    @cached_property
    def _project_files(self) -> list[str]:
        return walk_project(self._context.workspace, _MOST_WALKED)

    def _is_outside_sparse_checkout(self, name: str) -> bool:
        checkout = self._context.checkout
        return checkout is not None and checkout.leaves_out(f"{self._context.workspace}/{name}")

    def _may_exist(self, name: str) -> bool:
        try:
            os.lstat(self._workspace.path(name))
        except (FileNotFoundError, NotADirectoryError):
            return self._is_outside_sparse_checkout(name)
        except (OSError, UnreadableFile):  # as behind a link, which is not followed
            return True
        return True

    def _read(self, name: str) -> bytes | None:
        """Empty if the file is gone, and None if it can't or may not be read."""
        if name not in self._contents:
            try:
                limit = min(MAX_SEARCHED_FILE_BYTES, self._bytes_left)
                data = self._workspace.read(name, limit) or b""
                self._bytes_left -= len(data)
                is_unknown = b"\0" in data or (not data and self._is_outside_sparse_checkout(name))
                self._contents[name] = None if is_unknown else data
            except UnreadableFile:
                self._contents[name] = None
        return self._contents[name]


def _checksum_line(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest()[:12].encode() + b"\n"


def count_word(data: bytes, word: bytes, most: int) -> int:
    """How often `word` is in `data` and not part of a longer word, up to `most`."""
    count, at = 0, data.find(word)
    while at >= 0 and count < most:
        end = at + len(word)
        before, after = data[max(0, at - 1) : at], data[end : end + 1]
        count += not (_joins(before, word[:1]) or _joins(word[-1:], after))
        at = data.find(word, end)
    return count


def _joins(left: bytes, right: bytes) -> bool:
    return all(side.isalnum() or side == b"_" for side in (left, right))


def walk_project(workspace: str, most: int) -> list[str]:
    """The project's files, found without git. It stops soon after it has found `most`."""
    files: list[str] = []
    for folder, folders, names in os.walk(workspace):
        hidden = {name for name in folders if name.startswith(".") and name != ".github"}
        folders[:] = sorted(set(folders) - hidden - _SKIPPED_FOLDERS)
        prefix = folder[len(workspace) + 1 :].replace(os.sep, "/")
        files += [f"{prefix}/{name}" if prefix else name for name in names]
        if len(files) > most:
            break
    return files
