"""OpenCode keeps its chats in a database, which is not read."""

from collections.abc import Iterator

from hotstate.clients.transcript import Transcript


def find_transcripts() -> Iterator[Transcript]:
    return iter(())
