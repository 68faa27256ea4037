"""The entry point for hooks. For any input, it prints one valid reply and exits with status 0."""

import _thread
import os
import sys

from hotstate.bundle.context import locate
from hotstate.errors import UserError
from hotstate.event_table import NOTE, Handler, handlers_for
from hotstate.fs.text_file import TextFile
from hotstate.hooks.event import Event, Reply
from hotstate.json_types import JsonObject
from hotstate.layout import BUNDLE
from hotstate.limits import MAX_MESSAGE_BYTES
from hotstate.text.quick_json import format_object, parse_object

_STDIN_SECONDS = 1.0


def main(arguments: list[str], program: str = "") -> None:
    """The stored command names the event, so that broken input can't make it the wrong one."""
    payload = _read_payload()
    event = arguments[0] if arguments else str(payload.get("hook_event_name", "SessionStart"))
    output = format_object(respond(event, payload, program)).encode() + b"\n"
    try:
        sys.stdout.buffer.write(output)
        sys.stdout.buffer.flush()
    finally:
        os._exit(0)  # a thread may still be waiting on stdin


def respond(name: str, payload: JsonObject, program: str) -> JsonObject:
    try:
        event = Event(name, payload, locate(os.getcwd(), program, own_project_only=True))
        replies = [_run(handler, event) for handler in handlers_for(name, event.context.features())]
    except Exception as error:  # a bug of ours must not cost the user their turn
        replies = [_failure(handler, error) for handler in handlers_for(name, set())]
    return _merge(name, [reply for reply in replies if reply])


def _run(handler: Handler, event: Event) -> Reply | None:
    try:
        # Import only what this event needs: start-up is most of a hook's time.
        module = __import__(f"hotstate.hooks.{handler.module}", fromlist=[handler.function])
        reply: Reply | None = getattr(module, handler.function)(event)
    except Exception as error:
        return _failure(handler, error)
    return reply


def _failure(handler: Handler, error: Exception) -> Reply | None:
    """A missing note is reported. The other features only add help, so they fail silently."""
    if handler.feature != NOTE:
        return None
    cause = str(error)[:300] if isinstance(error, UserError | OSError) else type(error).__name__
    text = f"hotstate could not load the project's memory ({cause}). Tell the user; see {BUNDLE}."
    return Reply(text, warning=text)


def _merge(event: str, replies: list[Reply]) -> JsonObject:
    if not replies:
        return {}
    text = "\n".join(reply.text for reply in replies)
    specific = {"hookEventName": event, "additionalContext": text}
    if any(reply.holds_call for reply in replies):
        # Codex's scripts can catch the denial and hide its reason, so the text is in both places.
        specific |= {"permissionDecision": "deny", "permissionDecisionReason": text}
    output: JsonObject = {"hookSpecificOutput": specific}
    if warnings := [reply.warning for reply in replies if reply.warning]:
        output["systemMessage"] = " ".join(warnings)
    return output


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
    return (
        parse_object(TextFile(bytes(received)).text) if len(received) <= MAX_MESSAGE_BYTES else {}
    )
