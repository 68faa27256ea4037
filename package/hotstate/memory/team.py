"""The team's entries, parsed. Each is one file, which wins over its author's private copy."""

from hotstate.entry import Entry
from hotstate.fs.text_file import UNDECODABLE, TextFile
from hotstate.layout import TEAM_README
from hotstate.memory.team_file import has_conflict_markers, parse_team_file
from hotstate.text.invisible import visible
from hotstate.text.strings import short_hash

CONFLICT_MARKERS = "has git conflict markers, so it is not obeyed (resolve the conflict)"


class Team:
    def __init__(self, files: dict[str, bytes]) -> None:
        self.read_errors: dict[str, str] = {}
        self._by_file: dict[str, Entry] = {}
        for name, data in files.items():
            self.take_in(name, TextFile(data))

    def take_in(self, name: str, file: TextFile) -> None:
        """Read one file, in the place of what it held before."""
        self._by_file.pop(name, None)
        if name == TEAM_README:
            return
        text = visible(file.text)
        if not file.is_utf8:
            self.read_errors[name] = UNDECODABLE
        elif ("<<<" in text or ">>>" in text) and has_conflict_markers(text.split("\n")):
            self.read_errors[name] = CONFLICT_MARKERS
        elif entry := parse_team_file(name.split("/")[1], text):
            entry.stored_in = name
            self._by_file[name] = entry

    def entries(self) -> list[Entry]:
        """Oldest first. A file that was written or copied by hand gets an id from its name."""
        ids: set[str] = set()
        for entry in sorted(self._by_file.values(), key=lambda e: e.stored_id != id_in(e.file)):
            if not entry.stored_id or entry.stored_id in ids:
                entry.stored_id = short_hash(entry.file)[:8]
            ids.add(entry.stored_id)
        return sorted(self._by_file.values(), key=lambda entry: entry.place)


def id_in(file: str) -> str:
    """The id that ends the name of a file that a command made."""
    return file[-11:-3]
