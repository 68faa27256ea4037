"""The memory files as a writer last saw them. Comparing shows what changed without a command."""

from collections.abc import Iterator

from hotstate import layout
from hotstate.bundle.snapshot import MISSING, REFERENCE_FOLDERS, Snapshot, is_reference
from hotstate.fs.atomic import write_copy
from hotstate.fs.files import UnreadableFile

POSITION = "position"  # beside the files, to say that they are all there
_FIXED_FILES = (*layout.ENTRY_FILES, layout.state_file(layout.DEFAULT_WORKSTREAM))
LARGEST_REFERENCE = 2 << 20  # a larger one is only in the safety copy


def kept_name(folder: str, name: str) -> str:
    """The name under which `folder` keeps a version of the file `name`."""
    is_flat = name in _FIXED_FILES  # as release 1.1 named them
    return f"{folder}/{name.replace('/', '-') if is_flat else name}"


def original_name(folder: str, kept: str) -> str:
    fixed = {kept_name(folder, name): name for name in _FIXED_FILES}
    return fixed.get(kept) or kept.removeprefix(f"{folder}/")


class Baseline:
    """It is in `runtime/`. If that was deleted, the safety copy stands in."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._bundle = snapshot, snapshot.context.bundle
        position = self._bundle.read_if_possible(f"{layout.BASELINE_FOLDER}/{POSITION}")
        self.is_in_runtime = position is not None
        self._files: dict[str, bytes | None] = {}

    def read(self, name: str) -> bytes | None:
        if name not in self._files:
            if self.is_in_runtime:
                self._files[name] = self._bundle.read_if_possible(
                    kept_name(layout.BASELINE_FOLDER, name)
                )
            else:
                self._files[name] = (
                    None if self._snapshot.was_wiped else self._snapshot.copy.read(name)
                )
        return self._files[name]

    def changes(self, snapshot: Snapshot) -> Iterator[tuple[str, bytes | None]]:
        """Each readable file that differs from the baseline, with its bytes."""
        earlier = self._bundle.walk(layout.BASELINE_FOLDER)
        names = [original_name(layout.BASELINE_FOLDER, name) for name in earlier]
        if not self.is_in_runtime and snapshot.copy.folder:
            names = list(snapshot.copy.folder.walk())
        names = [name for name in (*names, *snapshot.files) if _is_task_or_reference(name)]
        for name in dict.fromkeys((*_FIXED_FILES, *names, *snapshot.references())):
            is_unreadable = snapshot.read_errors.get(name, MISSING) != MISSING
            is_elsewhere = name in layout.BRANCH_FILES and bool(
                snapshot.branch_files
                or snapshot.uses_private_folder
                or not snapshot.manifest.exists
            )
            if is_unreadable or is_elsewhere or name in snapshot.unread_tasks:
                continue
            try:
                data = snapshot.files.get(name)
                if data is None and _is_task_or_reference(name):
                    data = self._bundle.read(name, LARGEST_REFERENCE)
            except UnreadableFile:
                continue
            if data != self.read(name):
                yield name, data

    def update(self, snapshot: Snapshot) -> None:
        """The caller holds the lock, and has recorded what was lost."""
        changes = dict(self.changes(snapshot))
        if not self.is_in_runtime:
            changes = self._files | changes
        for name, data in changes.items():
            write_copy(self._bundle, kept_name(layout.BASELINE_FOLDER, name), data)
            self._files[name] = data
        if not self.is_in_runtime:
            write_copy(self._bundle, f"{layout.BASELINE_FOLDER}/{POSITION}", b"")
        self.is_in_runtime = True


def _is_task_or_reference(name: str) -> bool:
    folder = name.partition("/")[0]
    is_text = name.endswith(".md") if folder == "state" else folder in REFERENCE_FOLDERS
    return is_text and name not in layout.ENTRY_FILES and is_reference(name)
