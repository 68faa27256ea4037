"""All the files that the note depends on, read once. Nothing here parses an entry."""

import hashlib
import os

from hotstate import __version__, layout
from hotstate.bundle import watch
from hotstate.bundle.conflict_copies import find_conflict_copies
from hotstate.bundle.context import Context
from hotstate.bundle.manifest import FORMAT, Manifest
from hotstate.bundle.team_files import TeamFiles
from hotstate.fs.files import Folder, TextFile, UnreadableFile, digest_of
from hotstate.text.strings import short_hash

MISSING = "is missing"
_REQUIRED = (
    layout.MANIFEST,
    *layout.KIND_FILES.values(),
    layout.state_file(layout.DEFAULT_WORKSTREAM),
)
REFERENCE_FOLDERS = ("canonical", "decisions", "candidates", "references")


class Snapshot:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.journal_size = context.bundle.size(layout.JOURNAL)  # before any file is read
        self.files: dict[str, bytes] = {}
        self.read_errors: dict[str, str] = {}
        self.watched: dict[str, str] = {}  # each watched file, with its digest
        self._file_digests: dict[str, str] = {}
        bundle = context.bundle
        states = [n for n in bundle.listing("state") if n.endswith(".md") and "/." not in n]
        listed = (name for folder in REFERENCE_FOLDERS for name in bundle.listing(folder))
        others = [name for name in listed if name not in _REQUIRED and is_reference(name)]
        self.uses_private_folder = bool(bundle.modified(layout.PRIVATE_FOLDER))
        private = bundle.listing(layout.PRIVATE_FOLDER) if self.uses_private_folder else []
        originals = [*layout.ENTRY_FILES, *states]
        self.conflict_copies = find_conflict_copies(others + private + states, originals)
        self.extras = [name for name in others if name not in self.conflict_copies]
        optional = [name for name in private if name in (*layout.ENTRY_FILES, *layout.MANIFESTS)]
        optional += [name for name in states if name not in self.conflict_copies]
        for name in dict.fromkeys((*_REQUIRED, *optional)):
            self._load(name)
        self.manifest = Manifest([self.files.get(name) for name in layout.MANIFESTS])
        team = TeamFiles(context.workspace)
        self.team = team.files
        if not self.files and (team.files or team.read_errors):  # the team's folder is enough
            self.read_errors = {n: why for n, why in self.read_errors.items() if why != MISSING}
        elif not self.manifest.exists:
            self.read_errors.setdefault(layout.MANIFEST, MISSING)
        self.read_errors |= team.read_errors
        self._find_older_formats()
        for folder in ("references", "state"):
            path = os.path.join(bundle.root, folder)
            if os.path.isdir(path) and not os.access(path, os.R_OK | os.X_OK):
                self.read_errors[f"{folder}/"] = "can't be read (no permission)"
        self.read_watched()

    def _load(self, name: str) -> None:
        is_replaced = self.uses_private_folder and name in layout.IN_PRIVATE_FOLDER
        try:
            if (data := self.context.bundle.read(name)) is not None:
                self.files[name] = data
            elif name in _REQUIRED and not is_replaced and name != layout.KIND_FILES["lesson"]:
                self.read_errors[name] = MISSING
        except UnreadableFile as error:
            self.read_errors[name] = error.reason

    def _find_older_formats(self) -> None:
        """Only `upgrade/` can read them properly. This is enough to say that they are there."""
        context = self.context
        here = Folder(os.path.join(context.workspace, layout.BUNDLE))
        self.is_on_old_branch = bool(here.modified(layout.OLD_BRANCH_MARK))
        # The files of the bundle that are git's just now. They are read, but never written.
        is_marked = context.bundle.modified(layout.OLD_BRANCH_MARK)
        self.branch_files = layout.BRANCH_FILES if is_marked else ()
        own_marks = map(here.modified, layout.OWN_BUNDLE_MARKS)
        self.has_second_bundle = context.is_in_worktree and any(own_marks)

    @property
    def needs_conversion(self) -> bool:
        return self.manifest.format != FORMAT or self.is_on_old_branch or self.has_second_bundle

    def file_for(self, kind: str) -> str:
        """The file that gets new entries of this kind."""
        name = layout.KIND_FILES[kind]
        return layout.IN_PRIVATE_FOLDER.get(name, name) if self.uses_private_folder else name

    def text_file(self, name: str) -> TextFile:
        """A file is decoded only on request: the session hook only hashes most of them."""
        return TextFile(self._holder_of(name).get(name))

    def update(self, name: str, data: bytes | None) -> None:
        """Take in a file that this process has just written, or removed."""
        if data is None:
            self._holder_of(name).pop(name, None)
        else:
            self._holder_of(name)[name] = data
        self.read_errors.pop(name, None)
        self._file_digests.pop(name, None)

    def _holder_of(self, name: str) -> dict[str, bytes]:
        return self.team if layout.is_team_file(name) else self.files

    def read_watched(self) -> None:
        names: set[str] = set()
        for file in self.files_with_field("watch"):
            names |= watch.mentioned_in(self.text_file(file).text)
        workspace = Folder(self.context.workspace)
        self.watched = {name: watch.digest(workspace, name) for name in sorted(names)}

    def files_with_field(self, key: str) -> list[str]:
        """The files in which an entry may have this field. It is much quicker than parsing."""
        start = f"{key}=".encode()
        own = [name for name in layout.ENTRY_FILES if start in self.files.get(name, b"")]
        return own + [name for name, data in self.team.items() if start in data]

    def workstreams(self) -> list[str]:
        return sorted(layout.task_in(name) for name in self.files if name.startswith("state/"))

    def last_change(self) -> float:
        return max(map(self.context.bundle.modified, self.files), default=0.0)

    def file_digest(self, name: str) -> str:
        if name not in self._file_digests:
            self._file_digests[name] = digest_of(self.files[name])
        return self._file_digests[name]

    def team_digest(self) -> str:
        names = sorted(self.team)
        listed = "\0".join(names).encode(errors="replace")
        return digest_of(b"\0".join([listed, *map(self.team.__getitem__, names)]))

    def digest(self) -> str:
        """Of all that the note depends on."""
        old = (self.is_on_old_branch, self.has_second_bundle)
        team = (self.team_digest(), sorted(self.read_errors.items()), self.watched, old)
        return hashlib.sha256(f"{self._bundle_digest()} {team!a}".encode()).hexdigest()

    def _bundle_digest(self) -> str:
        """It is the same in every worktree."""
        files = [(name, self.file_digest(name)) for name in sorted(self.files)]
        return digest_of(ascii((__version__, self.conflict_copies, self.extras, files)).encode())

    def mark(self) -> bytes:
        """Changes whenever the journal, or a file that it follows, does."""
        names = (layout.ARCHIVE, *self.references())
        times = [(name, self.context.bundle.modified(name)) for name in names]
        return f"{self.journal_size} {self._bundle_digest()} {short_hash(ascii(times))}".encode()

    def is_journalled(self) -> bool:
        """Whether there was no hand edit since a writer last compared the files."""
        return self.context.bundle.read_if_possible(layout.JOURNALLED) == self.mark()

    def references(self) -> list[str]:
        """The files among `extras`, and those in its folders."""
        bundle = self.context.bundle
        found = (name for extra in self.extras for name in list(bundle.walk(extra)) or [extra])
        return [n for n in found if is_reference(n) and os.path.isfile(f"{bundle.root}/{n}")]


def is_reference(name: str) -> bool:
    """Whether a file beside the memory files is the user's, and not an editor's or our own."""
    ours = name == "references/README.md" or name.endswith((".hotstate-tmp", "~"))
    return not ours and "/." not in name
