"""What a handler is given, and what it returns."""

from functools import cached_property

from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.json_types import TYPE_CHECKING, JsonObject

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from hotstate.hooks.chat_record import ChatRecord
    from hotstate.hooks.index_cache import Deliverable


class Event:
    def __init__(self, name: str, payload: JsonObject, context: Context) -> None:
        self.name, self.payload, self.context = name, payload, context
        context.chat, context.is_hook = self.field("session_id"), True
        self.subagent = context.subagent = self.field("agent_id")  # "" in the main chat

    @cached_property
    def snapshot(self) -> Snapshot:
        """The memory's files, read once for all the handlers of this event."""
        return Snapshot(self.context)

    # The session hook needs neither of these two, so it does not import their modules.
    def chat_record(self) -> "AbstractContextManager[ChatRecord]":
        from hotstate.clients.running import running
        from hotstate.hooks.chat_record import ChatRecord

        chat = running(self.context.client)
        rewind = "" if self.subagent else chat.last_rewind(self.payload)
        return ChatRecord(self.context, self.subagent, self.field("transcript_path"), rewind)

    @cached_property
    def deliverable(self) -> "Deliverable":
        from hotstate.hooks.index_cache import load_deliverable

        return load_deliverable(self.snapshot)

    def field(self, key: str) -> str:
        """A text in the payload. A missing value or one of another type gives ""."""
        value = self.payload.get(key)
        return value if isinstance(value, str) else ""


class Reply:
    """`text` goes to the model, and `warning` to the user."""

    def __init__(self, text: str, warning: str = "", holds_call: bool = False) -> None:
        self.text, self.warning = text, warning
        self.changes: JsonObject = {}  # to the tool call: its arguments, or its approval
        self.holds_call = holds_call  # the tool call does not run, and `text` says why
