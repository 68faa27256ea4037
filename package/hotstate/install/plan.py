"""Changes to a project's files, gathered first so that all are made or none."""

import contextlib
import os

from hotstate.errors import NothingChanged
from hotstate.fs.atomic import Replacement, replace_files
from hotstate.fs.files import TextFile, is_within, read_file


class CannotEdit(NothingChanged):
    """A settings file that we will not change. The caller may add a snippet to paste."""


class Plan:
    def __init__(self, root: str) -> None:
        self.root = root
        self.notices: list[str] = []
        self._changes: dict[str, Replacement] = {}

    def read(self, name: str) -> bytes | None:
        """A file as it will be. A linked file is read at its target, and so is written once."""
        path = self._target(name)
        return self._changes[path].new if path in self._changes else read_file(path, name)

    def read_text(self, name: str) -> TextFile:
        return TextFile(self.read(name))

    def write(self, name: str, data: bytes | None) -> None:
        """None removes the file."""
        path, old = self._target(name), self.read(name)
        if data == old:
            return
        if not is_within(path, self.root):
            raise CannotEdit(f"{name} is behind a link that leaves the project.")
        self._changes.setdefault(path, Replacement(path, old, data)).new = data

    def discard_changes(self, names: list[str]) -> None:
        """Drop whatever was planned for these files."""
        for name in names:
            self._changes.pop(os.path.normpath(os.path.join(self.root, name)), None)

    def changes(self, folder: str) -> dict[str, str]:
        """Each file's name as seen from `folder`, and whether it is created, changed or removed."""
        changes = {}
        for change in self._pending():
            name = os.path.relpath(change.path, folder).replace(os.sep, "/")
            how = "removed" if change.new is None else "changed"
            changes[name] = "created" if change.old is None else how
        return changes

    def apply(self) -> None:
        pending = self._pending()
        replace_files(pending)
        for change in pending:
            if change.new is None:
                self._remove_empty_folders_above(change.path)

    def _remove_empty_folders_above(self, path: str) -> None:
        folder = os.path.dirname(path)
        while folder != self.root and is_within(folder, self.root):
            with contextlib.suppress(OSError):  # it is not empty
                os.rmdir(folder)
            folder = os.path.dirname(folder)

    def _pending(self) -> list[Replacement]:
        return [change for change in self._changes.values() if change.old != change.new]

    def _target(self, name: str) -> str:
        return os.path.realpath(os.path.join(self.root, name))
