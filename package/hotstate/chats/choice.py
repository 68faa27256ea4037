"""Which chats belong to this project, and which of them `recap` is about."""

import os
from collections import Counter
from functools import cache
from itertools import islice

from hotstate.bundle.context import Context, find_root
from hotstate.chats.history import ChatHistory
from hotstate.client_table import CLIENTS
from hotstate.clients.transcript import Origin, Transcript, readable_transcripts
from hotstate.errors import UserError

THIS_CHAT = "this"
_MOST_TRIED = 30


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
    newest: dict[tuple[str, Origin], Transcript] = {}  # a revert leaves an outdated file behind
    for _, transcript in found:
        newest.setdefault((transcript.client, transcript.origin), transcript)
    return list(newest.values())


def choose_chat(
    context: Context, chats: list[Transcript], wanted: str, until: int
) -> ChatHistory | None:
    """`chats` are the user's chats in this project, newest first. `wanted` may be empty."""
    if not wanted:
        return _latest_with_work(context, chats, until)
    if wanted == THIS_CHAT and not context.chat:
        return _caller(chats, until)
    wanted = context.chat if wanted == THIS_CHAT else wanted
    found = [chat for chat in chats if wanted in (chat.chat, chat.origin.session)]
    if not found:
        found = [chat for chat in chats if chat.origin.session.startswith(wanted)]
    if len({chat.origin.session for chat in found}) != 1:
        raise UserError(
            f"{len(found) or 'No'} chats of this project have the id {wanted[:60]!r}. "
            "`recap` without --chat names the recent ones."
        )
    return ChatHistory(found[0], until)


def _latest_with_work(context: Context, chats: list[Transcript], until: int) -> ChatHistory | None:
    """If no chat did any work, the latest in which the user wrote something."""
    others = [chat for chat in chats if chat.origin.session != context.chat]
    fallback = None
    for chat in islice((chat for chat in others if _is_in_workspace(context, chat)), _MOST_TRIED):
        history = ChatHistory(chat, until)
        if not context.chat and _is_waiting_for_recap(history):
            continue
        if history.did_work:
            return history
        if history.messages:
            fallback = fallback or history
    return fallback


def _caller(chats: list[Transcript], until: int) -> ChatHistory:
    for chat in chats[:3]:
        history = ChatHistory(chat, until)
        if _is_waiting_for_recap(history):
            return history
    raise UserError("This command was not run from a chat. Give --chat an id, or leave it out.")


def _is_waiting_for_recap(history: ChatHistory) -> bool:
    """Some clients give an MCP server no chat id, and only this tells which chat is calling."""
    return history.last_call_was_recap and not history.finished


def _is_in_workspace(context: Context, chat: Transcript) -> bool:
    """Worktrees share a memory, but each has work of its own."""
    folder = os.path.realpath(chat.origin.folder)
    return Context(context.root, folder).workspace == context.workspace
