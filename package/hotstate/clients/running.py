"""What we can learn about a client as it runs for this user, beyond what its events say."""

import json
import os
from collections.abc import Iterator
from functools import cache

from hotstate.bundle.checkout import find_checkout, folders_up_to_top
from hotstate.bundle.context import Context
from hotstate.client_table import Client
from hotstate.fs.files import Folder, UnreadableFile, open_safely
from hotstate.json_types import JsonObject

TRANSCRIPT_BYTES = 1 << 20  # a hook reads no more of one


class InstalledPlugin:
    """Where a client asks for approval, `is_approved` is about the session hook."""

    def __init__(self, program: str, is_approved: bool = True, holds_edits: bool = True) -> None:
        self.program = program  # the folder that its hooks run from
        self.is_approved, self.holds_edits = is_approved, holds_edits


class Running:
    """The defaults. Each client's `running.py` has a `RUNNING` of a subclass."""

    client: Client
    trust_step = "you trust the project"

    # About the chat that an event comes from.

    def translate_event(self, payload: JsonObject) -> JsonObject:
        """For a guest: the event as its host would have sent it."""
        return payload

    def translate_reply(self, reply: JsonObject) -> JsonObject:
        """For a guest: a reply that was written for its host, as the guest reads it."""
        return reply

    def last_compaction(self, payload: JsonObject) -> str:
        """Names the latest compaction, where no hook runs after one. "" if there is none."""
        return ""

    def last_rewind(self, payload: JsonObject) -> str:
        """Names the latest time that the user went back within one transcript, or is ""."""
        return ""

    def is_just_resumed(self, payload: JsonObject) -> bool:
        """Whether the session hook has run since that compaction."""
        return False

    def call_succeeded(self, payload: JsonObject) -> bool:
        """Asked only on PostToolUse. False if the call failed, and also if that is unknown."""
        return True

    def context_use(self, payload: JsonObject) -> tuple[int, int]:
        """The tokens in use, and at how many the client compacts. 0 stands for unknown."""
        return 0, 0

    # About the user's settings. Only a client with `has_plugin` needs these.

    def start_folder(self) -> str:
        """Where the chat started, or "" if it is one of the client's own background jobs."""
        return os.environ.get(self.client.start_folder_variable) or os.getcwd()

    def trusts(self, context: Context) -> bool:
        """Whether the user has trusted this project in the client."""
        raise NotImplementedError

    def add_trust(self, home: str, folder: str) -> None:
        """Make a new, throwaway home trust `folder`."""
        raise NotImplementedError

    def events_of_project_hooks(self, context: Context) -> set[str]:
        """The events for which the client will run the hooks that `init` put in the project."""
        raise NotImplementedError

    def installed_plugin(self) -> InstalledPlugin | None:
        """None if the user has not installed it, or has turned it off."""
        return None

    def newest_plugin(self, marketplace: str) -> str:
        """The folder of the version that the client installed last, or ""."""
        cached = f"{self.client.home()}/plugins/cache/{marketplace}/hotstate"
        versions = Folder(os.path.realpath(cached))
        names = sorted(versions.listing(""), key=versions.modified)
        return os.path.join(versions.root, names[-1]) if names else ""


def running(client: Client | None) -> Running:
    """`client` is None if the hook does not run from an installed copy."""
    found: Running = client.module("running").RUNNING if client else Running()
    return found


def trust_folders(context: Context) -> list[str]:
    """Nearest first. Trust in a folder above the repository says nothing about a clone in it."""
    checkout, inside = find_checkout(context.root), folders_up_to_top(context.root)
    return list(dict.fromkeys([*inside, *map(checkout.in_main, inside)])) if checkout else inside


def read_transcript(payload: JsonObject, from_end: bool = True) -> bytes:
    """One end of the transcript that the event names. Empty if there is none."""
    return _read_part(str(payload.get("transcript_path") or ""), from_end)


@cache  # a hook's process answers one event
def _read_part(path: str, from_end: bool) -> bytes:
    try:
        with open(path, "rb", opener=open_safely) as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - TRANSCRIPT_BYTES) if from_end else 0)
            return file.read(TRANSCRIPT_BYTES)
    except (OSError, UnreadableFile, ValueError):
        return b""


def last_records(payload: JsonObject, marker: str, before: str = "") -> Iterator[JsonObject]:
    """The transcript's records that have `marker`, last first, from above the text `before`."""
    tail = read_transcript(payload)
    end = max(0, tail.find(before.encode())) if before else len(tail)
    while (at := tail.rfind(marker.encode(), 0, end)) >= 0:
        end, line_end = tail.rfind(b"\n", 0, at) + 1, tail.find(b"\n", at)
        try:
            record = json.loads(tail[end : line_end if line_end >= 0 else len(tail)])
        except ValueError:  # the first line is cut, and the last may still be being written
            continue
        if isinstance(record, dict):
            yield record
