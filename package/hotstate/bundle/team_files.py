"""Read the files of the team's folder. Nothing here parses an entry."""

import os

from hotstate.bundle.conflict_copies import find_conflict_copies
from hotstate.fs.files import SAFE_OPEN, Folder, UnreadableFile, is_link, reason_of
from hotstate.layout import MAX_TEAM_FILE_BYTES, TEAM, TEAM_KINDS, TEAM_README

_FIRST_READ = 1 << 14
_MISPLACED = f"is not read: an entry is a .md file directly in one of {'/, '.join(TEAM_KINDS)}/"


class TeamFiles:
    """Files are named from the project's root, as in AI_MEMORY_TEAM/policy/tabs.md."""

    def __init__(self, workspace: str) -> None:
        self._workspace = Folder(workspace)
        self.files: dict[str, bytes] = {}
        self.read_errors: dict[str, str] = {}
        if os.path.lexists(os.path.join(workspace, TEAM)):
            self._read_folder(TEAM)

    def _read_folder(self, folder: str) -> None:
        try:
            with os.scandir(self._workspace.path(folder)) as listing:
                items = sorted(listing, key=lambda item: item.name)
        except (OSError, UnreadableFile) as error:
            self.read_errors[folder] = reason_of(error)
            return
        names = [item.name for item in items]
        for copy, original in find_conflict_copies(names, names).items():
            why = f"is a conflict copy of {original}, and is not read"
            self.read_errors[f"{folder}/{copy}"] = why
        holds_entries = folder.partition("/")[2] in TEAM_KINDS
        for item in items:
            name = f"{folder}/{item.name}"
            is_other_readme = item.name == "README.md" and name != TEAM_README
            if item.name.startswith(".") or is_other_readme or name in self.read_errors:
                continue
            if (holds_entries and name[-3:].lower() == ".md") or name == TEAM_README:
                self._read_file(name, item)
            elif folder == TEAM and item.name in TEAM_KINDS:
                self._read_folder(name)
            elif item.is_dir() or is_link(item.path) or name.endswith((".md", ".txt")):
                self.read_errors[name] = _MISPLACED

    def _read_file(self, name: str, item: "os.DirEntry[str]") -> None:
        """Every hook reads all the files, so a small plain one takes only three system calls."""
        try:
            data = _start_of(item.path) if item.is_file(follow_symlinks=False) else None
            if data is None or len(data) == _FIRST_READ:
                data = self._workspace.read(name, MAX_TEAM_FILE_BYTES)
        except UnreadableFile as error:
            self.read_errors[name] = error.reason
            return
        if data is not None:
            self.files[name] = data


def _start_of(path: str) -> bytes | None:
    """None if that fails. The caller then reads the file in the way that names the cause."""
    try:
        descriptor = os.open(path, os.O_RDONLY | SAFE_OPEN)
        try:
            return os.read(descriptor, _FIRST_READ)
        finally:
            os.close(descriptor)
    except OSError:
        return None
