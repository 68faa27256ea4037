"""Find names in a tree, within a time limit.

A row's `search` has the `names` that are still wanted, the `commit` to look in ("" for the files
as they are), the version of the `last` file that was read, and the `hits` so far.
"""

import re
import time
from collections.abc import Iterable

from hotstate.anchors.names import IN_CODE, IN_PATHS
from hotstate.anchors.trees import Tree, is_manifest
from hotstate.bundle.anchors import PATH, PATH_END, TEXT, count_word
from hotstate.json_types import JsonObject

MOST_FILES = 3
_MOST_ANCHORS = 8
_FEW_NAMES = 30  # for more, it is quicker to split a file into words
_LEAST_SECONDS = 0.2  # so that a search gets on even where listing the files takes all the time
_TO_SPACES = bytes(c if c == 95 or bytes([c]).isalnum() else 32 for c in range(256))
_SIDE_FILE = r"(?i)(?:^|[/_.-])(?:tests?|specs?|docs?|examples?|fixtures?|testdata)[/_.-]"
_UPDATE_FILE = rb'\W{0,9}\s*"(?:remember|edit|forget|state)"'  # it quotes the entries themselves


class Finder:
    """Trees share most of their contents, so each content is read once for one set of names."""

    def __init__(self, deadline: float) -> None:
        self._deadline = deadline
        self._is_started = False
        self._counts: dict[str, dict[str, int]] = {}  # by the version of a file, then by name
        self._by_word: dict[bytes, list[str]] = {}

    def look_for(self, names: Iterable[str]) -> None:
        """Each name adds to the time that a file takes, so give only those that are needed."""
        self._counts, self._by_word = {}, {}
        for name in set(names):
            if words := name.encode().translate(_TO_SPACES).split():
                self._by_word.setdefault(max(words, key=len), []).append(name)

    def is_late(self) -> bool:
        return time.monotonic() > self._deadline

    def advance(self, rows: list[JsonObject], tree: Tree) -> bool:
        """Go on with the search of each row. Returns True if all of the tree is now searched."""
        for row in rows:
            self._add_paths(row, tree)
            self._add_names_in_named_files(row, tree)
        rows = [row for row in rows if names_in_contents([row])]
        if not rows:
            return True
        hits, last, is_over = self.scan(tree, min(row["search"]["last"] for row in rows))
        for row in rows:
            search = row["search"]
            for name, place in list(search["names"].items()):
                found = hits.get(name, {}) if place != IN_PATHS else {}
                found = {f: n for f, n in found.items() if place == IN_CODE or is_manifest(f)}
                found |= search["hits"].pop(name, {})
                if found and is_over:
                    _add_anchor(row, name, TEXT, best_files(found), count=len(found))
                elif found:
                    search["hits"][name] = {file: found[file] for file in best_files(found, 20)}
            search["last"] = max(last, search["last"])
        return is_over

    def scan(self, tree: Tree, after: str) -> tuple[dict[str, dict[str, int]], str, bool]:
        """How often each name is in each file; the last version read; whether that was all."""
        versions = tree.versions
        if not self._is_started:
            self._deadline = max(self._deadline, time.monotonic() + _LEAST_SECONDS)
            self._is_started = True
        files = sorted((f for f in versions if versions[f] > after), key=versions.__getitem__)
        is_over = self._count(tree, {versions[file]: file for file in files}, may_stop=True)
        hits: dict[str, dict[str, int]] = {}
        for file in files:
            if versions[file] not in self._counts:
                break
            after = versions[file]
            for name, count in self._counts[after].items():
                hits.setdefault(name, {})[file] = count
        return hits, after, is_over

    def _count(self, tree: Tree, files: dict[str, str], may_stop: bool) -> bool:
        unread = {version: file for version, file in files.items() if version not in self._counts}
        for version, data in zip(unread, tree.read(list(unread.values())), strict=True):
            if may_stop and self.is_late():
                return False
            self._counts[version] = self._count_names(data)
        return True

    def _count_names(self, data: bytes) -> dict[str, int]:
        if len(self._by_word) > _FEW_NAMES:
            words = list(self._by_word.keys() & set(data.translate(_TO_SPACES).split()))
        else:
            words = [word for word in self._by_word if word in data]
        if not words or b"\0" in data or re.match(_UPDATE_FILE, data):
            return {}
        names = (name for word in words for name in self._by_word[word])
        return {name: n for name in names if (n := count_word(data, name.encode(), 20))}

    def _add_paths(self, row: JsonObject, tree: Tree) -> None:
        for name, place in list(row["search"]["names"].items()):
            may_be_path = place == IN_PATHS or "." in name or "/" in name
            if may_be_path and (paths := tree.find_paths(name)):
                _add_anchor(row, name, PATH if paths == [name.rstrip("/")] else PATH_END, paths)

    def _add_names_in_named_files(self, row: JsonObject, tree: Tree) -> None:
        """The entry says where these are, so it is outdated even if they have only moved."""
        named = [f for anchor in row["anchors"] if anchor["type"] != TEXT for f in anchor["files"]]
        names = names_in_contents([row])
        if not named or not names:
            return
        versions = {file: tree.versions[file] for file in named if file in tree.versions}
        self._count(tree, {version: file for file, version in versions.items()}, may_stop=False)
        for name in names:
            if files := [file for file in versions if name in self._counts[versions[file]]]:
                _add_anchor(row, name, TEXT, files[:MOST_FILES])


def names_in_contents(rows: list[JsonObject]) -> list[str]:
    """The wanted names that only reading the files can find."""
    return [n for row in rows for n, place in row["search"]["names"].items() if place != IN_PATHS]


def best_files(counts: dict[str, int], most: int = MOST_FILES) -> list[str]:
    """Where a name is used most. Tests, docs and examples come last."""
    return sorted(counts, key=lambda f: (bool(re.search(_SIDE_FILE, f)), -counts[f], f))[:most]


def _add_anchor(row: JsonObject, name: str, type_: str, files: list[str], **more: int) -> None:
    del row["search"]["names"][name]
    row["search"]["hits"].pop(name, None)
    is_repeat = any(type_ != TEXT and anchor["files"] == files for anchor in row["anchors"])
    if len(row["anchors"]) < _MOST_ANCHORS and not is_repeat:
        row["anchors"].append({"name": name, "type": type_, "files": files, **more})
