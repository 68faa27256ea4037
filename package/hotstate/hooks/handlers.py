"""Run an event's handlers. One that fails is reported, but never costs the user their turn."""

import os

from hotstate.bundle.context import Context
from hotstate.errors import UserError
from hotstate.event_table import NOTE_EVENTS
from hotstate.hooks.event import Event, Reply
from hotstate.layout import BUNDLE

_RARE_EVENTS = ("SessionStart", "UserPromptSubmit")  # a warning at each of these is not a flood
_NEXT_STEP = "Run hotstate's `doctor` command."


def run_handlers(handlers: list[str], event: Event) -> list[Reply]:
    replies = []
    for handler in handlers:
        try:
            # Import only what this event needs: start-up is most of a hook's time.
            name, function = handler.split(".")
            module = __import__(f"hotstate.hooks.{name}", fromlist=[function])
            if reply := getattr(module, function)(event):
                replies.append(reply)
        except Exception as error:
            replies += report_failure(event.name, error, event.context)
    return replies


def report_failure(event: str, error: Exception, context: Context | None = None) -> list[Reply]:
    """If the note is missing, the model is told too, or it would take the memory for empty."""
    if event not in NOTE_EVENTS:
        return warn(event, error, context)
    text = f"hotstate could not load the project's memory ({_cause(error)})."
    return [Reply(f"{text} Tell the user; see {BUNDLE}.", f"{text} {_NEXT_STEP}")]


def warn(event: str, error: Exception, context: Context | None = None) -> list[Reply]:
    """There is no `context` for a failure that happened before the chat was known."""
    text = f"hotstate: the {event} hook failed ({_cause(error)}), so some memory may not arrive."
    return [Reply("", f"{text} {_NEXT_STEP}")] if _is_first_failure(event, context) else []


def _is_first_failure(event: str, context: Context | None) -> bool:
    """True once in a chat. If that can't be recorded, it is true at every prompt instead."""
    try:
        if context and context.chat:
            from hotstate.hooks.chat_record import ChatRecord

            with ChatRecord(context) as record:
                record.set_number("failures", record.number("failures") + 1)
            return record.number("failures") == 1
    except Exception:  # this may be the very failure that is being reported
        pass
    return event in _RARE_EVENTS


def _cause(error: Exception) -> str:
    """The message of an unexpected error may quote the memory, so only its place is given."""
    if isinstance(error, UserError | OSError | ImportError):
        return str(getattr(error, "cause", error))[:300].rstrip(".")
    from traceback import extract_tb

    frame = extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {os.path.basename(frame.filename)} line {frame.lineno}"
