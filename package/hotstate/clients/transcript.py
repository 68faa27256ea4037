"""A past chat, as each client's `transcripts.py` presents it: a sequence of JSON records."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterator
from importlib import import_module

from hotstate.client_table import Client
from hotstate.fs.files import Folder, is_link
from hotstate.fs.scan import lines_with
from hotstate.json_types import JsonObject

USER, AGENT, TOOL = "user", "agent", "tool"
Speech = list[tuple[str, str]]  # who said it, and the text


class Transcript:
    """One chat that is kept as a file of JSON lines. A client's subclass reads the records."""

    def __init__(self, client: str, chat: str, path: str) -> None:
        self.client, self.chat, self.path = client, chat, path

    def speech(self, record: JsonObject) -> Speech | None:
        """What was said in a record. Returns None for a record of an unknown type."""
        raise NotImplementedError

    def start_folder(self) -> str:
        """The folder that the chat started in, or "" if its first records don't say."""
        if not self.path.endswith(".jsonl"):  # compressed
            return ""
        with open(self.path, "rb") as file:
            for _ in range(200):
                line = file.readline(1 << 22)
                try:
                    record = json.loads(line) if b'"cwd"' in line else {}
                    folder = record.get("cwd") or record["payload"]["cwd"]
                except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
                    continue
                return str(folder).replace("\0", "")
        return ""

    def modified(self) -> float:
        return os.stat(self.path).st_mtime

    def size(self) -> int:
        return os.stat(self.path).st_size

    def records_with(
        self, needles: set[bytes], skipped: Counter[str], advance: Callable[[int], None]
    ) -> Iterator[tuple[int, bytes]]:
        """Each record that holds one of the lowercase `needles`, with its position."""
        return lines_with(self.path, needles, skipped, advance)

    def record_at(self, position: int, length: int) -> bytes:
        with open(self.path, "rb") as file:
            file.seek(position)
            return file.read(length)


def transcript_files(folder: str) -> Iterator[str]:
    root = Folder(os.path.realpath(folder))
    for name in root.walk():
        path = os.path.join(root.root, name)
        if name.endswith((".jsonl", ".jsonl.zst")) and os.path.isfile(path) and not is_link(path):
            yield path


def text_in(value: object) -> str:
    """The words in a string, in a list of content blocks, or in a tool's arguments."""
    if isinstance(value, dict):
        if "image" in str(value.get("type")):
            return ""
        value = [value["text"]] if "text" in value else list(value.values())
    if isinstance(value, list):
        return "\n".join(filter(None, map(text_in, value)))
    return value if isinstance(value, str) else ""


def transcripts_of(client: Client) -> Iterator[Transcript]:
    """Every chat that a client has kept, of any project."""
    found: Iterator[Transcript] = import_module(
        f"hotstate.clients.{client.name}.transcripts"
    ).find_transcripts()
    return found
