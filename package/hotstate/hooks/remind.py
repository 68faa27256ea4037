"""After a tool call: ask for a checkpoint shortly before the client compacts the chat."""

import time

from hotstate.bundle.tasks import choose_workstream
from hotstate.clients.running import running
from hotstate.hooks.chat_record import ChatRecord
from hotstate.hooks.event import Event, Reply
from hotstate.layout import ENTRY_FILES, state_file
from hotstate.note import invocation

FIRST_REMINDER = 30  # in tool calls, where the size of the context is unknown
_RESULTS_AHEAD = 3
_LARGE_RESULT_TOKENS = 10_000  # clients cut a tool's result to about this
_CHECKPOINT = '[state]\nobjective = "..."\nwork = "..."\nnext = "..."'


def ask_for_checkpoint(event: Event) -> Reply | None:
    context = event.context
    if not context.chat or event.subagent:
        return None
    own_state = state_file(choose_workstream(event.snapshot))  # not another workstream's
    last_save = [str(max(map(context.bundle.modified, (*ENTRY_FILES, own_state))))]
    tokens, limit = running(context.client).context_use(event.payload)
    result_tokens = min(len(str(event.payload.get("tool_response", ""))) // 4, _LARGE_RESULT_TOKENS)
    with ChatRecord(context) as record:
        state_time = [str(context.bundle.modified(own_state))]
        just_checkpointed = record.words("state") not in ([], state_time)
        calls = record.number("calls") + 1 if record.words("saved") == last_save else 1
        record.set_number("calls", calls)
        record.values |= {"saved": last_save, "state": state_time, "last_call": [str(time.time())]}
        if tokens <= 0 or limit <= 0:  # the client does not say
            is_due = calls in (FIRST_REMINDER * 3**step for step in range(8))
            reason = f"{calls} tool calls since the last save"
        else:
            is_due = _is_first_near(record, tokens, result_tokens, limit) and not just_checkpointed
            reason = "this chat will be compacted within a few tool results"
    if not is_due:
        return None
    command = invocation.with_input(context, "update --file -", _CHECKPOINT)
    if tool := invocation.tool_prefix(context):
        command = f"Call the tool {tool}state {{objective,work,next}}."
    return Reply(f"hotstate: {reason}. Checkpoint, then carry on:\n{command}")


def _is_first_near(record: ChatRecord, tokens: int, unsent: int, limit: int) -> bool:
    """True once between two compactions. The client compacts at `limit` tokens."""
    margin = min(_RESULTS_AHEAD * _LARGE_RESULT_TOKENS, limit // 3)
    if tokens < limit - 2 * margin:  # it was compacted, or is still far from that
        record.set_number("asked", 0)
    if tokens + unsent < limit - margin or record.number("asked"):
        return False
    record.set_number("asked", 1)
    return True
