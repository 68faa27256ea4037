"""What the plugin serves: only a trusted project, and only what that project's own hooks don't."""

import os

from hotstate.bundle.context import Context, find_root, locate
from hotstate.bundle.manifest import reason_for_off
from hotstate.bundle.mirror import MIRRORS, find_wiped_project
from hotstate.client_table import Client
from hotstate.clients.running import running
from hotstate.errors import UserError
from hotstate.event_table import EDIT_EVENT, NOTE, OPTIONAL_FEATURES, handlers_for
from hotstate.hooks.event import Event, Reply
from hotstate.hooks.handlers import run_handlers
from hotstate.json_types import JsonObject
from hotstate.layout import BUNDLE
from hotstate.note.invocation import command
from hotstate.plugin_cache import keep_compiled


def respond_as_plugin(
    name: str, payload: JsonObject, program: str, client: Client
) -> list[Reply] | None:
    """Returns None where the plugin has nothing to do."""
    support = running(client)
    start = support.start_folder()
    if not start:
        return None
    start = os.path.realpath(start)
    if find_root(start) is None:
        return _report_wiped(start, program, client) if name == "SessionStart" else None
    context = locate(start, program)
    if reason_for_off(context.bundle):
        return None
    context.client = client
    if not support.trusts(context):
        warning = f"hotstate: this project's memory is not loaded until {support.trust_step}."
        return [Reply("", warning)] if name == "SessionStart" else None
    if name == "UserPromptSubmit":  # the session hook writes nothing
        keep_compiled(program)
    handlers = _handlers_left_to_plugin(name, context, client)
    if name == EDIT_EVENT and client.needs_tickets and "mcp_server" in payload:
        handlers.append("tickets.issue_ticket")
    return run_handlers(handlers, Event(name, payload, context)) if handlers else None


def _report_wiped(start: str, program: str, client: Client) -> list[Reply] | None:
    context = find_wiped_project(start, program)
    if context is None:
        return None
    text = (
        f"hotstate: {BUNDLE} is gone, but git's folder has its history. To restore it, run "
        f"`{command(context)} init` in the project's root. If it was meant, delete .git/{MIRRORS}/."
    )
    is_trusted = running(client).trusts(context)
    return [Reply(f"{text} Tell the user." if is_trusted else "", text)]


def _handlers_left_to_plugin(name: str, context: Context, client: Client) -> list[str]:
    handlers = handlers_for(name, {NOTE, *OPTIONAL_FEATURES})
    own_copy = os.path.join(context.root, client.program)
    if not os.path.isfile(os.path.join(own_copy, "run.py")):
        return handlers
    try:
        events = running(client).events_of_project_hooks(context)
    except UserError:  # the client ignores such a file too
        return handlers
    features = context.with_program(own_copy).features
    if "SessionStart" in events:  # the chat has that copy's note
        context.features = features
    served = handlers_for(name, features) if name in events else []
    return [handler for handler in handlers if handler not in served]
