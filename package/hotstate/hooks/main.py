"""The entry point for hooks. For any input, it prints one valid reply and exits with status 0."""

import json
import os
import sys
import threading

from hotstate.bundle.context import locate
from hotstate.client_table import CLIENTS
from hotstate.event_table import handlers_for
from hotstate.fs.text_file import TextFile
from hotstate.hooks.event import Event, Reply
from hotstate.hooks.handlers import replies_after_failure, run_handlers
from hotstate.json_types import JsonObject
from hotstate.limits import MAX_MESSAGE_BYTES

_STDIN_SECONDS = 1.0


def main(arguments: list[str], program: str = "") -> None:
    """`arguments` are the event, which broken input can't change, and for the plugin its client."""
    payload = _read_payload()
    event = arguments[0] if arguments else str(payload.get("hook_event_name", "SessionStart"))
    output = json.dumps(respond(event, payload, program, *arguments[1:2])).encode() + b"\n"
    try:
        sys.stdout.buffer.write(output)
        sys.stdout.buffer.flush()
    finally:
        os._exit(0)  # a thread may still be waiting on stdin


def respond(name: str, payload: JsonObject, program: str, plugin_client: str = "") -> JsonObject:
    try:
        if plugin_client:
            from hotstate.hooks.plugin import respond_as_plugin

            return _merge(name, respond_as_plugin(name, payload, program, CLIENTS[plugin_client]))
        event = Event(name, payload, locate(os.getcwd(), program, own_project_only=True))
        replies = run_handlers(handlers_for(name, event.context.features()), event)
    except Exception as error:  # a bug of ours must not cost the user their turn
        replies = replies_after_failure(handlers_for(name, set()), error)
    return _merge(name, replies)


def _merge(event: str, replies: list[Reply]) -> JsonObject:
    if not replies:
        return {}
    text = "\n".join(reply.text for reply in replies)
    specific = {"hookEventName": event, "additionalContext": text}
    if any(reply.holds_call for reply in replies):
        # Codex's scripts can catch the denial and hide its reason, so the text is in both places.
        specific |= {"permissionDecision": "deny", "permissionDecisionReason": text}
    output: JsonObject = {"hookSpecificOutput": specific} if text else {}
    if warnings := [reply.warning for reply in replies if reply.warning]:
        output["systemMessage"] = " ".join(warnings)
    return output


def _read_payload() -> JsonObject:
    """The event, or {} if stdin is empty, broken, over the limit or silent until the deadline."""
    received = bytearray()

    def drain() -> None:
        try:
            while chunk := os.read(0, 1 << 16):
                if len(received) <= MAX_MESSAGE_BYTES:
                    received.extend(chunk)
        except OSError:
            pass

    reader = threading.Thread(target=drain, daemon=True)  # Windows can't poll a pipe
    reader.start()
    reader.join(_STDIN_SECONDS)
    try:
        payload = json.loads(TextFile(bytes(received)).text)
    except (ValueError, RecursionError):
        return {}
    return payload if isinstance(payload, dict) else {}
