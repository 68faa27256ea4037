"""The entry point for hooks. For any input, it prints one valid reply and exits with status 0."""

import json
import os
import sys
import threading

from hotstate.bundle.context import client_of, locate
from hotstate.bundle.manifest import is_off_for_this_run, reason_for_off
from hotstate.client_table import CLIENTS, client_behind
from hotstate.errors import UserError
from hotstate.event_table import client_event, handlers_for
from hotstate.fs.files import TextFile
from hotstate.hooks.event import Event, Reply
from hotstate.hooks.handlers import report_failure, run_handlers, warn
from hotstate.json_types import JsonObject
from hotstate.layout import MAX_MESSAGE_BYTES, SHOWN_FIRST

_STDIN_SECONDS = 1.0


def main(arguments: list[str], program: str = "") -> None:
    """`arguments` are the event, which broken input can't change, and for the plugin its client."""
    payload: JsonObject | UserError
    try:
        payload = _read_payload()
        event = str(payload.get("hook_event_name", "SessionStart"))
    except UserError as error:
        payload, event = error, "SessionStart"
    event, *plugin_client = arguments[:2] or [event]
    try:
        reply = respond(event, payload, program, *plugin_client)
        lines = [reply.pop(SHOWN_FIRST), reply] if SHOWN_FIRST in reply else [reply]
        sys.stdout.buffer.write("".join(json.dumps(line) + "\n" for line in lines).encode())
        sys.stdout.buffer.flush()
    finally:
        os._exit(0)  # a thread may still be waiting on stdin


def respond(
    name: str, payload: JsonObject | UserError, program: str, plugin_client: str = ""
) -> JsonObject:
    """If the event could not be read, `payload` is the error. The note is sent even then."""
    if is_off_for_this_run():
        return {}
    known = payload if isinstance(payload, dict) else {}
    guest = None
    try:
        client = client_behind(CLIENTS[plugin_client]) if plugin_client else client_of(program)
        if client and client.is_guest:
            from hotstate.clients.running import running

            guest = running(client)
            known = guest.translate_event(known)
        if client and plugin_client:
            from hotstate.hooks.plugin import respond_as_plugin

            replies = respond_as_plugin(name, known, program, client)
            if replies is None:
                return {}
        else:
            event = Event(name, known, locate(os.getcwd(), program, own_project_only=True))
            if reason_for_off(event.context.bundle):
                return {}
            replies = run_handlers(handlers_for(name, event.context.features), event)
        if isinstance(payload, UserError):
            replies += warn(name, payload)
    except Exception as error:  # a bug of ours must not cost the user their turn
        replies = report_failure(name, error)
    reply = _merge(client_event(name), known, replies)
    return guest.translate_reply(reply) if guest else reply


def _merge(event: str, payload: JsonObject, replies: list[Reply]) -> JsonObject:
    text = "\n".join(reply.text for reply in replies if reply.text)
    specific = {"hookEventName": event, "additionalContext": text}
    if any(reply.holds_call for reply in replies):
        # A script of Codex can catch the denial and hide its reason, but not the added context.
        is_in_script = str(payload.get("tool_use_id")).startswith("exec-")
        reason = text.partition("\n")[0] if is_in_script else specific.pop("additionalContext")
        specific |= {"permissionDecision": "deny", "permissionDecisionReason": reason}
    changes = {key: value for reply in replies for key, value in reply.changes.items()}
    output: JsonObject = {"hookSpecificOutput": changes | specific} if text or changes else {}
    if warnings := [reply.warning for reply in replies if reply.warning]:
        output["systemMessage"] = " ".join(dict.fromkeys(warnings))
    return output


def _read_payload() -> JsonObject:
    """A client may leave stdin open, so this waits only for a moment."""
    received = bytearray()

    def drain() -> None:
        try:
            while chunk := os.read(0, 1 << 16):
                if len(received) <= MAX_MESSAGE_BYTES:
                    received.extend(chunk)
        except OSError:  # there is no stdin, which is reported as an empty event
            return

    reader = threading.Thread(target=drain, daemon=True)  # Windows can't poll a pipe
    reader.start()
    reader.join(_STDIN_SECONDS)
    if len(received) > MAX_MESSAGE_BYTES:
        raise UserError(f"the client's event is over {MAX_MESSAGE_BYTES >> 20} MB")
    try:
        payload = json.loads(TextFile(bytes(received)).text)
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise UserError(f"the client's event is {'not a JSON object' if received else 'empty'}")
    return payload
