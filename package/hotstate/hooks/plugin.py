"""What the plugin serves: only a trusted project, and only what that project's own hooks don't."""

import os

from hotstate.bundle.checkout import ancestors, find_checkout
from hotstate.bundle.context import Context, find_root, locate
from hotstate.bundle.copy_location import COPIES, CopyLocation
from hotstate.bundle.manifest import reason_for_off
from hotstate.client_table import Client
from hotstate.clients.plugin import plugin_support_of
from hotstate.errors import UserError
from hotstate.event_table import EDITS, NOTE, OPTIONAL_FEATURES, Handler, handlers_for
from hotstate.fs.files import is_within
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
    support = plugin_support_of(client)
    start = support.start_folder()
    if not start:
        return None
    if find_root(os.path.realpath(start)) is None:
        return (
            _report_wiped(os.path.realpath(start), program, client)
            if name == "SessionStart"
            else None
        )
    context = locate(start, program)
    if reason_for_off(context.bundle):
        return None
    context.client = client
    if not support.trusts(context):
        warning = (
            f"hotstate: this project's memory is not loaded until you trust it in {client.title}."
        )
        return [Reply("", warning)] if name == "SessionStart" else None
    if name == "UserPromptSubmit":  # the session hook writes nothing
        keep_compiled(program)
    handlers = _handlers_left_to_plugin(name, context, client)
    return run_handlers(handlers, Event(name, payload, context)) if handlers else None


def _report_wiped(start: str, program: str, client: Client) -> list[Reply] | None:
    """`git clean -x` takes the bundle, but not its safety copy."""
    checkout = find_checkout(start)
    for root in ancestors(start) if checkout else ():
        context = Context(root, start, program)
        if checkout and is_within(root, checkout.top) and CopyLocation(context).bundle_was_wiped():
            text = (
                f"hotstate: {BUNDLE} is gone, but has a safety copy. To restore it, run "
                f"`{command(context)} init` in the project's root. "
                f"If it was meant, delete .git/{COPIES}/."
            )
            is_trusted = plugin_support_of(client).trusts(context)
            return [Reply(f"{text} Tell the user." if is_trusted else "", text)]
    return None


def _handlers_left_to_plugin(name: str, context: Context, client: Client) -> list[Handler]:
    handlers = handlers_for(name, {NOTE, EDITS, *OPTIONAL_FEATURES})
    folder = context.checkout.in_main(context.workspace) if context.checkout else context.root
    own_copy = os.path.join(folder, client.program)
    if not os.path.isfile(os.path.join(own_copy, "run.py")):
        return handlers
    try:
        events = plugin_support_of(client).events_of_project_hooks(context, folder)
    except UserError:  # the client ignores such a file too
        return handlers
    features = Context(context.root, context.cwd, own_copy).features()
    if "SessionStart" in events:  # the chat has that copy's note
        context.use_features(features)
    served = handlers_for(name, features) if name in events else []
    return [handler for handler in handlers if handler.function not in {h.function for h in served}]
