"""Which of the clients' chats belong to this project."""

import os
from collections import Counter

from hotstate.bundle.context import Context, find_root
from hotstate.client_table import CLIENTS
from hotstate.clients.transcript import Transcript, transcripts_of


def project_chats(context: Context, skipped: Counter[str]) -> list[Transcript]:
    """The chats that started in this project or its worktrees, newest first."""
    found = []
    for client in CLIENTS.values():
        for transcript in transcripts_of(client):
            try:
                folder = transcript.start_folder()
                if not os.path.isabs(folder):
                    skipped["files of no known project"] += 1
                elif find_root(os.path.realpath(folder)) == context.root:
                    found.append((transcript.modified(), transcript))
            except OSError:
                skipped["unreadable files"] += 1
    found.sort(key=lambda pair: pair[0], reverse=True)
    return [transcript for _, transcript in found]
