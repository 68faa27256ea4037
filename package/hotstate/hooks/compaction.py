"""Where no hook runs after a compaction, the next prompt or tool result brings the note back."""

from hotstate.clients.running_chat import running_chat_of
from hotstate.hooks.event import Event, Reply
from hotstate.text.strings import short_hash


def resend_note(event: Event) -> Reply | None:
    if not event.context.client or not event.context.chat:
        return None
    chat = running_chat_of(event.context.client)
    compaction = chat.last_compaction(event.payload)
    if not compaction:
        return None
    with event.chat_record() as record:
        if record.words("compaction") == [short_hash(compaction)]:
            return None
        record.values["compaction"] = [short_hash(compaction)]
        record.forget_deliveries()
    if chat.is_just_resumed(event.payload):
        return None
    from hotstate.note.deliver import deliver

    return Reply(deliver(event.snapshot, "subagent" if event.subagent else "compact")[0])
