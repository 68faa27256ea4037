"""The way in for clients' hooks. Whatever it meets, it gives one valid reply and exit status 0."""

import _thread
import json
import os
import sys

from hotstate.bundle.context import Context, locate
from hotstate.bundle.layout import BUNDLE
from hotstate.errors import UserError
from hotstate.json_types import JsonObject
from hotstate.limits import MAX_MESSAGE_BYTES

_STDIN_SECONDS = 1.0
_NOTE_EVENTS = ("SessionStart", "SubagentStart")


def main(arguments: list[str], program: str = "") -> None:
    """The stored command names the event, so that broken input can't make it the wrong one."""
    payload = _read_payload()
    event = arguments[0] if arguments else str(payload.get("hook_event_name", "SessionStart"))
    output = json.dumps(respond(event, payload, program)).encode() + b"\n"
    try:
        sys.stdout.buffer.write(output)
        sys.stdout.buffer.flush()
    finally:
        os._exit(0)  # a thread may still be waiting on stdin


def respond(event: str, payload: JsonObject, program: str) -> JsonObject:
    warning = {}
    try:
        context = locate(os.getcwd(), program, own_project_only=True)
        chat = payload.get("session_id")
        context.chat = chat if isinstance(chat, str) else ""
        text = _text_for(event, payload, context)
    except Exception as error:  # a fault of ours must not cost the user their turn
        if event not in _NOTE_EVENTS:
            return {}
        cause = str(error)[:300] if isinstance(error, UserError | OSError) else type(error).__name__
        text = (
            f"hotstate could not load the project's memory ({cause}). Tell the user; see {BUNDLE}."
        )
        warning = {"systemMessage": text}
    if not text:
        return {}
    if "\n## Problems" in text:
        warning = {"systemMessage": "hotstate: part of the memory is not in the note. Run doctor."}
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}, **warning}


def _text_for(event: str, payload: JsonObject, context: Context) -> str:
    # Each event imports only what it needs: start-up is most of a hook's time.
    if event in _NOTE_EVENTS:
        from hotstate.bundle.snapshot import Snapshot
        from hotstate.bundle.workstreams import choose_workstream
        from hotstate.note.deliver import deliver

        snapshot = Snapshot(context)
        source = "subagent" if event == "SubagentStart" else str(payload.get("source"))
        return deliver(snapshot, choose_workstream(snapshot), source)
    if not context.chat or payload.get("agent_id"):
        return ""
    if event == "UserPromptSubmit" and isinstance(payload.get("prompt"), str):
        from hotstate.hooks.recall import recall

        return recall(context, payload["prompt"])
    if event == "PostToolUse":
        from hotstate.hooks.remind import remind

        return remind(context)
    if event == "PostCompact":
        from hotstate.hooks.chat_record import RECALLED, ChatRecord

        ChatRecord(context, RECALLED).erase()
    return ""


def _read_payload() -> JsonObject:
    """The event, or {} if stdin is empty, broken, over the limit or silent until the deadline."""
    received = bytearray()
    finished = _thread.allocate_lock()
    finished.acquire()

    def drain() -> None:
        try:
            while chunk := os.read(0, 1 << 16):
                if len(received) <= MAX_MESSAGE_BYTES:
                    received.extend(chunk)
        except OSError:
            pass
        finished.release()

    _thread.start_new_thread(drain, ())  # Windows can't poll a pipe
    finished.acquire(timeout=_STDIN_SECONDS)
    try:
        payload = json.loads(bytes(received)) if len(received) <= MAX_MESSAGE_BYTES else None
    except (ValueError, RecursionError):
        return {}
    return payload if isinstance(payload, dict) else {}
