"""A client's JSON settings file: add our part, and later restore the file byte for byte."""

import contextlib
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass

from hotstate.client_table import PROGRAM, Client
from hotstate.fs.files import UNDECODABLE, is_link
from hotstate.install.jsonc import Jsonc, Path
from hotstate.install.launch import retagged
from hotstate.install.plan import CannotEdit, Plan
from hotstate.json_types import JsonObject

WERE_EMPTY = "were-empty.json"  # beside the program: the user's own {} and [] that we filled


class Settings:
    def __init__(self, plan: Plan, client: Client, name: str, lenient: bool = False) -> None:
        """`lenient` accepts comments even if the client does not, so that uninstall can work."""
        self._plan, self.name = plan, name
        self._record_name = f"{client.program}/{WERE_EMPTY}"
        file = plan.read_text(name)
        self._data = file.data
        try:
            if not file.is_utf8:
                raise ValueError(f"it {UNDECODABLE}")
            self.json = Jsonc(file.raw_text if file.text.strip() else "{}\n")
            if not isinstance(self.json.get(()), dict):
                raise ValueError("it is not a JSON object")
        except ValueError as error:
            raise CannotEdit(f"{name} can't be read: {error}.") from None
        try:
            if not (lenient or client.allows_comments):
                json.loads(self.json.text)
        except ValueError:
            cause = "has a comment or a trailing comma, so the client ignores all of it"
            raise CannotEdit(f"{name} {cause}.") from None

    def set(self, path: Path, value: object) -> None:
        were_empty = self._were_empty()
        for parent in (path[:length] for length in range(len(path))):
            if self._data is not None and (interior := self.json.interior(parent)) is not None:
                were_empty[self._key(parent)] = interior
        try:
            self.json.set(path, value)
        except ValueError as error:
            raise CannotEdit(f"{self.name} {error}.") from None
        if were_empty:
            self._plan.write(self._record_name, json.dumps(were_empty).encode())
        self._save()

    def remove(self, path: Path) -> None:
        """Remove a value, then each parent that is now empty and that the user did not write."""
        were_empty = self._were_empty()
        while path:
            parent = path[:-1]
            self.json.remove(path, str(were_empty.get(self._key(parent), "")))
            interior = self.json.interior(parent)
            if interior is None or interior.strip() or self._key(parent) in were_empty:
                self._save()
                return
            path = parent
        if self.json.text.strip() == "{}" and not is_link(os.path.join(self._plan.root, self.name)):
            self._plan.write(self.name, None)
        else:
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
    """If we can't edit a file, tell the user what to put in it."""
    try:
        yield
    except CannotEdit as error:
        advice = f"Fix it, or merge this into it, then run init again:\n{snippet}"
        raise CannotEdit(error.cause, advice) from None


@dataclass(frozen=True)
class ServerList:
    """The object under `key` in a JSON file, in which a client lists its MCP servers."""

    client: Client
    file: str
    key: str

    def add(self, plan: Plan, server: JsonObject, tag: str) -> None:
        """An existing entry is kept, because the user may have added flags."""
        with suggest_manual_edit(json.dumps({self.key: {"hotstate": server}}, indent=2)):
            settings = Settings(plan, self.client, self.file)
            present = settings.json.get((self.key, "hotstate"))
            wanted = server if present is None else json.loads(retagged(json.dumps(present), tag))
            if wanted != present:
                settings.set((self.key, "hotstate"), wanted)

    def remove(self, plan: Plan) -> None:
        if PROGRAM in plan.read_text(self.file).text:
            Settings(plan, self.client, self.file, lenient=True).remove((self.key, "hotstate"))


def has_server(plan: Plan, client: Client) -> bool:
    return any(PROGRAM in plan.read_text(name).text for name in client.server_files)
