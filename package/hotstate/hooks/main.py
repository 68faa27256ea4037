"""The entry point for hooks. For any input, it prints one valid reply and exits with status 0."""

import _thread
import os
import sys

from hotstate.bundle.context import locate
from hotstate.bundle.layout import BUNDLE
from hotstate.errors import UserError
from hotstate.event_table import HANDLERS, NOTE, Handler
from hotstate.hooks.event import Event, Reply
from hotstate.hooks.wire import format_reply, parse_payload
from hotstate.json_types import JsonObject
from hotstate.limits import MAX_MESSAGE_BYTES

_STDIN_SECONDS = 1.0


def main(arguments: list[str], program: str = "") -> None:
    """The stored command names the event, so that broken input can't make it the wrong one."""
    payload = _read_payload()
    event = arguments[0] if arguments else str(payload.get("hook_event_name", "SessionStart"))
    output = format_reply(respond(event, payload, program)).encode() + b"\n"
    try:
        sys.stdout.buffer.write(output)
        sys.stdout.buffer.flush()
    finally:
        os._exit(0)  # a thread may still be waiting on stdin


def respond(event: str, payload: JsonObject, program: str) -> JsonObject:
    replies = []
    for handler in HANDLERS:
        if handler.event == event and (reply := _run(handler, payload, program)):
            replies.append(reply)
    if not replies:
        return {}
    text = "\n".join(reply.text for reply in replies)
    output: JsonObject = {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}
    if warnings := [reply.warning for reply in replies if reply.warning]:
        output["systemMessage"] = " ".join(warnings)
    return output


def _run(handler: Handler, payload: JsonObject, program: str) -> Reply | None:
    try:
        context = locate(os.getcwd(), program, own_project_only=True)
        if handler.feature != NOTE and handler.feature not in context.features():
            return None
        # Import only what this event needs: start-up is most of a hook's time.
        module = __import__(f"hotstate.hooks.{handler.module}", fromlist=[handler.function])
        reply: Reply | None = getattr(module, handler.function)(
            Event(handler.event, payload, context)
        )
        return reply
    except Exception as error:  # a bug of ours must not cost the user their turn
        if handler.feature != NOTE:
            return None
        cause = str(error)[:300] if isinstance(error, UserError | OSError) else type(error).__name__
        text = (
            f"hotstate could not load the project's memory ({cause}). Tell the user; see {BUNDLE}."
        )
        return Reply(text, warning=text)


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
    return parse_payload(bytes(received)) if len(received) <= MAX_MESSAGE_BYTES else {}
