"""Which of the clients' chats belong to this project."""

import os
from collections import Counter
from collections.abc import Iterator
from functools import cache

from hotstate.bundle.context import Context, find_root
from hotstate.client_table import CLIENTS, Client
from hotstate.clients.transcript import Transcript, transcripts_of


def project_chats(context: Context, skipped: Counter[str]) -> list[Transcript]:
    """The chats that started in this project or its worktrees, newest first."""
    found = []
    is_ours = cache(lambda folder: find_root(os.path.realpath(folder)) == context.root)
    for client in CLIENTS.values():
        for transcript in readable_transcripts(client, skipped):
            try:
                folder = transcript.origin.folder
                if not os.path.isabs(folder) or "\0" in folder:
                    skipped["files of no known project"] += 1
                elif is_ours(folder):
                    found.append((transcript.modified(), transcript))
            except OSError:
                skipped["unreadable files"] += 1
    found.sort(key=lambda pair: pair[0], reverse=True)
    return [transcript for _, transcript in found]


def readable_transcripts(client: Client, skipped: Counter[str]) -> Iterator[Transcript]:
    try:
        yield from transcripts_of(client)
    except (OSError, ImportError):
        skipped["unreadable files"] += 1
