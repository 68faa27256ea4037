"""What the hooks would give a new chat, and why. It runs the real handlers, and records nothing."""

import os
from contextlib import AbstractContextManager, nullcontext

from hotstate.client_table import CLIENTS, EDIT, READ, SHELL
from hotstate.cues.call import read_call
from hotstate.cues.index import build_index
from hotstate.cues.match import asked_for, weigh
from hotstate.entry import Entry
from hotstate.event_table import CUES, RECALL
from hotstate.hooks.chat_record import ChatRecord
from hotstate.hooks.cues import add_cues
from hotstate.hooks.event import Event, Reply
from hotstate.hooks.hold import hold_call
from hotstate.hooks.index_cache import build_deliverable, delivery_key
from hotstate.hooks.recall import add_relevant_entries
from hotstate.json_types import JsonObject
from hotstate.memory.store import Store
from hotstate.note.records import records_by_member, records_in
from hotstate.search.rank import Ranking
from hotstate.text.dates import today

_NEAR_MISSES = 8


class Preview(Event):
    """One chat, which gets one event after another."""

    def __init__(self, store: Store, workstream: str) -> None:
        caller = {"session_id": store.context.chat or "preview"}
        super().__init__("", caller, store.context)
        self.snapshot, self._entries = store.snapshot, store.live()
        self._record = ChatRecord(store.context)
        self.deliverable = build_deliverable(store, workstream)
        self._record.values["note"] = list(self.deliverable.in_note)
        self._record_of = records_by_member(records_in(store.entries, today()))
        self.replies: list[tuple[str, str]] = []  # when each would arrive, and its text
        self.matches: dict[str, str] = {}  # by id: why the entry was considered
        self.features: set[str] = set()  # those that the replies depend on

    def chat_record(self) -> AbstractContextManager[ChatRecord]:
        return nullcontext(self._record)

    def arrives(self, entry: Entry) -> bool:
        return delivery_key(self._record_of.get(entry, entry)) in self._record.words("delivered")

    def send_prompt(self, prompt: str) -> None:
        self.features.add(RECALL)
        self.payload = {"prompt": prompt}
        self._add("With the prompt", add_relevant_entries(self))
        ranking = Ranking(prompt, [entry.search_text for entry in self._entries])
        for position in ranking.hits[:_NEAR_MISSES]:
            shared = [term for term, holders in ranking.holders.items() if position in holders]
            words = ", ".join(shared) or "part of a word"
            self.matches[self._entries[position].id] = f"shares {words}"

    def run_command(self, command: str) -> None:
        self.payload = _tool_call(SHELL, command=command)
        self._hold("Before the command, which is held once")
        self._after_call("With the command's result")

    def use_file(self, path: str) -> None:
        if not os.path.lexists(os.path.join(self.context.cwd, path)):
            path = os.path.join(self.context.workspace, path)
        for role, when in ((READ, "When the file is read"), (EDIT, "When the file is edited")):
            self.payload = _tool_call(role, file_path=path)
            self._hold("Before the file is edited, which is held once")
            self._after_call(when)

    def _hold(self, when: str) -> None:
        self._add(when, hold_call(self))
        for entry in self._entries:
            if entry.before and self.arrives(entry):
                self.matches.setdefault(entry.id, "saved with --before")

    def _after_call(self, when: str) -> None:
        self.features.add(CUES)
        self._add(when, add_cues(self))
        call = read_call(self.payload, self.context.workspace, self.context.cwd, succeeded=True)
        index = build_index(self._entries)
        for entry, weights in weigh(call, index).items():
            self.matches[entry.id] = ", ".join(f"{k} (weight {n})" for k, n in weights.items())
        for entry in asked_for(call, index):
            self.matches[entry.id] = "its --path matches" if entry.paths else "has the sign"

    def _add(self, when: str, reply: Reply | None) -> None:
        if reply:
            self.replies.append((when, reply.text))
        if reply and self._record.words("pending"):
            self._add("With the next call", add_cues(self))


def _tool_call(role: str, **arguments: str) -> JsonObject:
    name = next(client.tools[role][0] for client in CLIENTS.values() if role in client.tools)
    return {"tool_name": name, "tool_input": arguments}
