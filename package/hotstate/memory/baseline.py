"""The memory files as a writer last saw them. Comparing shows what changed without a command."""

import os

from hotstate import layout
from hotstate.bundle.snapshot import MISSING, Snapshot
from hotstate.fs.atomic import write_copy
from hotstate.fs.files import modified_ns

POSITION = "position"  # beside the files: where git's HEAD was
BASELINE_FILES = {**layout.ENTRY_FILES, layout.state_file(layout.DEFAULT_WORKSTREAM): "state"}


def flat_name(folder: str, name: str) -> str:
    """The name under which `folder` keeps a version of the file `name`."""
    return f"{folder}/{name.replace('/', '-')}"


class Baseline:
    """It is in `runtime/`. If that was deleted, the safety copy stands in."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._bundle = snapshot, snapshot.context.bundle
        position = self._bundle.read_if_possible(f"{layout.BASELINE_FOLDER}/{POSITION}")
        self.is_in_runtime = position is not None
        if position is None:
            position = snapshot.copy.read(POSITION)
        self.position = (position or b"").decode(errors="replace")
        self._files: dict[str, bytes | None] = {}

    @property
    def branch(self) -> str:
        return self.position.partition(" ")[2]

    @property
    def was_private(self) -> bool:
        return self.read(layout.RETIREMENTS) is None

    def read(self, name: str) -> bytes | None:
        if name not in self._files:
            if self.is_in_runtime:
                self._files[name] = self._bundle.read_if_possible(
                    flat_name(layout.BASELINE_FOLDER, name)
                )
            else:
                self._files[name] = (
                    None if self._snapshot.was_wiped else self._snapshot.copy.read(name)
                )
        return self._files[name]

    def has_git_moved(self) -> bool:
        return self._snapshot.copy.position() != self.position

    def was_changed_by_git(self, name: str) -> bool:
        """By a checkout, a merge or the like. What those remove is still in git's history."""
        checkout = self._snapshot.copy.checkout
        if not checkout or name not in layout.SHARED_MEMORY or self.was_private:
            return False
        if self._snapshot.is_off_branch or checkout.branch != self.branch:
            return True
        if not self._snapshot.files.get(name, b"empty").strip():
            return False  # an emptied file is an accident, even if it was committed
        changed = modified_ns(os.path.join(self._bundle.root, name))
        return self.has_git_moved() and 0 < changed <= checkout.last_move()

    def update(self, snapshot: Snapshot) -> None:
        """The caller holds the lock, and has recorded what was lost."""
        for name in (*BASELINE_FILES, layout.RETIREMENTS):
            data = snapshot.files.get(name)
            is_unreadable = snapshot.read_errors.get(name, MISSING) != MISSING
            is_elsewhere = snapshot.is_off_branch and name in layout.SHARED_FILES
            if is_unreadable or is_elsewhere:
                data = self.read(name)
            if data != self.read(name) or not self.is_in_runtime:
                write_copy(self._bundle, flat_name(layout.BASELINE_FOLDER, name), data)
            self._files[name] = data
        position = self.position if snapshot.is_off_branch else snapshot.copy.position()
        if position != self.position or not self.is_in_runtime:
            write_copy(self._bundle, f"{layout.BASELINE_FOLDER}/{POSITION}", position.encode())
        self.position, self.is_in_runtime = position, True
