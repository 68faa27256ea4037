"""The project's files, as they are now or as they were at a commit."""

import contextlib
import io
import os
import stat
from collections.abc import Iterator
from functools import cached_property

from hotstate import git
from hotstate.bundle.anchors import MAX_SEARCHED_FILE_BYTES, walk_project
from hotstate.client_table import CLIENTS
from hotstate.fs.files import Folder
from hotstate.layout import BUNDLE, TEAM

_OWN_FILES = (
    f"{BUNDLE}/",
    f"{TEAM}/",
    *(f"{client.program}/" for client in CLIENTS.values()),
    *(f"{client.skills_folder}/supplementary-memory/" for client in CLIENTS.values()),
    *(client.hook_file for client in CLIENTS.values()),
)
# A name stays in notes, logs and locks long after it has left the code.
_NOT_CODE = tuple(
    """.md .mdx .mdc .markdown .txt .rst .adoc .log .jsonl .snap .lock .lockb .sum .map .min.js
    -lock.json -lock.yaml .resolved changelog changes history news .patch .diff .svg .png .jpg .jpeg
    .gif .webp .ico .pdf .zip .gz .mp4 .woff .woff2 .ttf""".split()
)
_MANIFESTS = tuple(
    """makefile justfile rakefile gemfile dockerfile .mk .toml package.json composer.json deno.json
    taskfile.yml taskfile.yaml go.mod pom.xml .gradle .gradle.kts .gemspec .csproj package.swift
    setup.py setup.cfg requirements.txt cmakelists.txt -version .tool-versions .nvmrc""".split()
)
_MOST_FILES_WITHOUT_GIT = 60_000
_MOST_PATHS = 3
_BLOBS_AT_ONCE = 200


def is_manifest(file: str) -> bool:
    return file.lower().endswith(_MANIFESTS)


def _is_code(file: str) -> bool:
    return not file.lower().endswith(_NOT_CODE) or is_manifest(file)


def _ends_in(path: str, name: str) -> bool:
    """In a script without spaces, a name may lack the start of its first folder."""
    before = path.removesuffix(name)[-1:] if path.endswith(name) else "."
    return before == "/" or not before.isascii()


class Tree:
    def __init__(self, workspace: str, files: list[str]) -> None:
        self._workspace = workspace
        self._files = [file for file in files if file and not file.startswith(_OWN_FILES)]
        self._by_last_part: dict[str, list[str]] = {}

    def find_paths(self, name: str) -> list[str]:
        """The file or folder with this path, or else the few whose paths end in it."""
        if not self._by_last_part:
            for path in sorted(_with_folders(self._files)):
                self._by_last_part.setdefault(path.rpartition("/")[2], []).append(path)
        name = name.rstrip("/")
        alike = self._by_last_part.get(name.rpartition("/")[2], [])
        found = [name] if name in alike else [path for path in alike if _ends_in(path, name)]
        return list(filter(self._exists, found)) if len(found) <= _MOST_PATHS else []

    @cached_property
    def versions(self) -> dict[str, str]:
        """The files to search. Each has a text that names its content, and sets their order."""
        raise NotImplementedError

    def read(self, files: list[str]) -> Iterator[bytes]:
        raise NotImplementedError

    def _exists(self, path: str) -> bool:
        return True


class WorkTree(Tree):
    """A file that changes moves to the end of the order, so a search can go on where it stopped."""

    def __init__(self, workspace: str, has_git: bool) -> None:
        files = git.names(workspace, "ls-files", *git.ALL_FILES) if has_git else []
        super().__init__(workspace, files or walk_project(workspace, _MOST_FILES_WITHOUT_GIT))

    @cached_property
    def versions(self) -> dict[str, str]:
        versions = {}
        for file in filter(_is_code, self._files):
            with contextlib.suppress(OSError):  # git lists a deleted file too
                info = os.lstat(f"{self._workspace}/{file}")
                if stat.S_ISREG(info.st_mode) and info.st_size <= MAX_SEARCHED_FILE_BYTES:
                    versions[file] = f"{info.st_ctime_ns:020} {file}"
        return versions

    def read(self, files: list[str]) -> Iterator[bytes]:
        folder = Folder(self._workspace)
        return (folder.read_if_possible(file, MAX_SEARCHED_FILE_BYTES) for file in files)

    def _exists(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self._workspace, path))


class CommitTree(Tree):
    def __init__(self, workspace: str, commit: str) -> None:
        blobs, files = {}, []
        for line in git.names(workspace, "ls-tree", "-r", "-l", commit):
            details, _, file = line.partition("\t")
            mode, _, blob, size = details.split()
            files.append(file)
            if mode.startswith("100") and size.isdecimal() and int(size) <= MAX_SEARCHED_FILE_BYTES:
                blobs[file] = blob
        super().__init__(workspace, files)
        self.versions = {
            file: blobs[file] for file in self._files if file in blobs and _is_code(file)
        }

    def read(self, files: list[str]) -> Iterator[bytes]:
        for start in range(0, len(files), _BLOBS_AT_ONCE):
            blobs = [self.versions[file] for file in files[start : start + _BLOBS_AT_ONCE]]
            data = git.output(self._workspace, "cat-file", "--batch", stdin="\n".join(blobs))
            output = io.BytesIO(data)
            for _ in blobs:  # each comes after a line that ends in its size, or in "missing"
                size = output.readline().strip().rpartition(b" ")[2]
                yield output.read(int(size) + 1)[:-1] if size.isdigit() else b""


def _with_folders(files: list[str]) -> set[str]:
    paths = set(files)
    for path in files:
        while (path := path.rpartition("/")[0]) and path not in paths:
            paths.add(path)
    return paths
