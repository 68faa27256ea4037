"""A client's JSON settings file: add our part, and later leave it as if we had never been there."""

import contextlib
import json
import os
from collections.abc import Iterator

from hotstate.bundle.context import PROGRAM
from hotstate.fs.files import is_link
from hotstate.fs.text_file import UNDECODABLE, TextFile
from hotstate.install.jsonc import Jsonc, Path
from hotstate.install.launch import retagged
from hotstate.install.plan import CannotEdit, Plan
from hotstate.json_types import JsonObject

WERE_EMPTY = "were-empty.json"  # beside the program: the user's own {} and [] that we filled


class Settings:
    def __init__(self, plan: Plan, folder: str, name: str, comments: bool = False) -> None:
        """`folder` is the client's; `comments` says whether the client accepts them."""
        self._plan, self.name = plan, name
        self._record_name = f"{folder}/{PROGRAM}/{WERE_EMPTY}"
        self._data = plan.read(name)
        decoded = TextFile(self._data)
        try:
            if not decoded.encoding:
                raise ValueError(f"it {UNDECODABLE}")
            self.json = Jsonc(decoded.raw_text if decoded.raw_text.strip() else "{}\n")
            if not isinstance(self.json.get(()), dict):
                raise ValueError("it is not a JSON object")
        except ValueError as error:
            raise CannotEdit(f"{name} can't be read: {error}. Nothing was changed.") from None
        if not comments and not _is_strict(self.json.text):
            raise CannotEdit(
                f"{name} has a comment or a trailing comma, so the client ignores all of it. "
                "Nothing was changed."
            )

    def set(self, path: Path, value: object) -> None:
        were_empty = self._were_empty()
        for parent in (path[:length] for length in range(len(path))):
            if self._data is not None and (interior := self.json.interior(parent)) is not None:
                were_empty[self._key(parent)] = interior
        try:
            self.json.set(path, value)
        except ValueError as error:
            raise CannotEdit(f"{self.name} {error}. Nothing was changed.") from None
        if were_empty:
            self._plan.write(self._record_name, json.dumps(were_empty).encode())
        self._save()

    def remove(self, path: Path) -> None:
        """Remove a value, and each parent that only we had filled."""
        were_empty = self._were_empty()
        while path:
            self.json.remove(path, str(were_empty.get(self._key(path[:-1]), "")))
            path = path[:-1]
            interior = self.json.interior(path)
            if interior is None or interior.strip() or self._key(path) in were_empty:
                break
        else:
            if self.json.text.strip() == "{}" and not is_link(
                os.path.join(self._plan.root, self.name)
            ):
                self._plan.write(self.name, None)
                return
        self._save()

    def _save(self) -> None:
        self._plan.write(self.name, self.json.text.encode())  # clients want UTF-8 with no BOM

    def _key(self, path: Path) -> str:
        return "/".join([self.name, *map(str, path)])

    def _were_empty(self) -> JsonObject:
        try:
            return dict(json.loads(self._plan.read(self._record_name) or b"{}"))
        except (ValueError, TypeError):
            return {}


@contextlib.contextmanager
def suggest_manual_edit(snippet: str) -> Iterator[None]:
    """If a file is left alone, tell the user what to put in it."""
    try:
        yield
    except CannotEdit as error:
        raise CannotEdit(
            f"{error} Mend it, or merge this into it, then run init again:\n{snippet}"
        ) from None


def add_server(plan: Plan, folder: str, name: str, key: str, server: JsonObject, tag: str) -> None:
    """Register the MCP server. An entry that is there stays: the user may have added flags."""
    with suggest_manual_edit(json.dumps({key: {"hotstate": server}}, indent=2)):
        settings = Settings(plan, folder, name, comments=folder == ".opencode")
        present = settings.json.get((key, "hotstate"))
        wanted = server if present is None else json.loads(retagged(json.dumps(present), tag))
        if wanted != present:
            settings.set((key, "hotstate"), wanted)


def remove_server(plan: Plan, folder: str, name: str, key: str) -> None:
    if PROGRAM in plan.read_text(name).raw_text:
        Settings(plan, folder, name, comments=True).remove((key, "hotstate"))


def _is_strict(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True
