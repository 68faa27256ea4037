"""All the files that the note depends on, read once. Nothing here parses an entry."""

import hashlib

from hotstate import __version__
from hotstate.bundle import watch
from hotstate.bundle.context import Context
from hotstate.bundle.layout import DEFAULT_WORKSTREAM, KIND_FILES, MANIFEST, RETIREMENTS, state_file
from hotstate.fs.files import Folder, UnreadableFile
from hotstate.fs.text_file import TextFile, normalize_line_ends

MISSING = "is missing"
_REQUIRED = (MANIFEST, *KIND_FILES.values(), state_file(DEFAULT_WORKSTREAM))
_FOLDERS_WITH_EXTRAS = ("canonical", "decisions", "candidates", "references")


class Snapshot:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.files: dict[str, bytes] = {}
        self.read_errors: dict[str, str] = {}
        self.watched: dict[str, str] = {}  # each watched file, with its digest
        self._decoded: dict[str, TextFile] = {}
        for name in dict.fromkeys((*_REQUIRED, *state_files(context.bundle), RETIREMENTS)):
            self._load(name)
        self.extras = [
            name
            for folder in _FOLDERS_WITH_EXTRAS
            for name in context.bundle.listing(folder)
            if name not in _REQUIRED and is_reference(name)
        ]
        self.read_watched()

    def _load(self, name: str) -> None:
        try:
            data = self.context.bundle.read(name)
        except UnreadableFile as error:
            self.read_errors[name] = error.reason
            return
        if data is not None:
            self.files[name] = data
        elif name in _REQUIRED and name != KIND_FILES["lesson"]:  # 0.2 bundles have no lessons
            self.read_errors[name] = MISSING

    def text_file(self, name: str) -> TextFile:
        """A file is decoded on first use: the session hook only hashes most of them."""
        if name not in self._decoded:
            self._decoded[name] = TextFile(self.files.get(name))
        return self._decoded[name]

    def update(self, name: str, data: bytes | None) -> None:
        """Take in a file that this process has just written, or removed."""
        if data is None:
            self.files.pop(name, None)
        else:
            self.files[name] = data
        self.read_errors.pop(name, None)
        self._decoded.pop(name, None)

    def read_watched(self) -> None:
        names: set[str] = set()
        for file in KIND_FILES.values():
            if _may_have_field(self.files.get(file, b""), "watch"):
                names |= watch.mentioned_in(self.text_file(file).text)
        workspace = Folder(self.context.workspace)
        self.watched = {name: watch.digest(workspace, name) for name in sorted(names)}

    def may_have_field(self, key: str) -> bool:
        """False if no entry has this field. It is much quicker than parsing them."""
        return any(_may_have_field(self.files.get(file, b""), key) for file in KIND_FILES.values())

    def workstreams(self) -> list[str]:
        return sorted(name[6:-3] for name in self.files if name.startswith("state/"))

    def last_change(self) -> float:
        return max(map(self.context.bundle.modified, self.files), default=0.0)

    def digest(self) -> str:
        inputs = (__version__, sorted(self.read_errors.items()), self.extras, self.watched)
        total = hashlib.sha256(ascii(inputs).encode())
        for name in sorted(self.files):
            data = normalize_line_ends(self.files[name])
            total.update(f"{name!a} {len(data)}\n".encode())
            total.update(data)
        return total.hexdigest()


def _may_have_field(data: bytes, key: str) -> bool:
    return f"{key}=".encode() in data or b"\0" in data  # a NUL may mean UTF-16


def state_files(bundle: Folder) -> list[str]:
    return [name for name in bundle.listing("state") if name.endswith(".md") and "/." not in name]


def is_reference(name: str) -> bool:
    """Whether a file beside the memory files is the user's, and not an editor's or our own."""
    ours = name == "references/README.md" or name.endswith((".hotstate-tmp", "~"))
    return not ours and "/." not in name
