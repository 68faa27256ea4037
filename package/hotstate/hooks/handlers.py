"""Run an event's handlers. One that fails is reported, but never costs the user their turn."""

import os

from hotstate.errors import UserError
from hotstate.event_table import NOTE_EVENTS
from hotstate.hooks.event import Event, Reply
from hotstate.layout import BUNDLE

_RARE_EVENTS = ("SessionStart", "UserPromptSubmit")  # a warning at each of these is not a flood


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
            if event.name in NOTE_EVENTS:
                replies += report_missing_note(error)
            elif _is_first_failure(event):
                replies.append(Reply("", _warning(event.name, error)))
    return replies


def report_missing_note(error: Exception) -> list[Reply]:
    """The model is told too, or it would take the memory for empty."""
    text = f"hotstate could not load the project's memory ({_cause(error)})."
    warning = f"{text} Run hotstate's `doctor` command."
    return [Reply(f"{text} Tell the user; see {BUNDLE}.", warning)]


def report_without_record(event: str, error: Exception) -> list[Reply]:
    """For a failure that happened before the chat was known."""
    return [Reply("", _warning(event, error))] if event in _RARE_EVENTS else []


def _is_first_failure(event: Event) -> bool:
    """True once in a chat. If that can't be recorded, it is true at every prompt instead."""
    try:
        from hotstate.hooks.chat_record import ChatRecord

        if event.context.chat:
            with ChatRecord(event.context) as record:
                record.set_number("failures", record.number("failures") + 1)
            return record.number("failures") == 1
    except Exception:  # this may be the very failure that is being reported
        pass
    return event.name in _RARE_EVENTS


def _warning(event: str, error: Exception) -> str:
    return (
        f"hotstate: the {event} hook failed ({_cause(error)}), so some memory may not arrive. "
        "Run hotstate's `doctor` command."
    )


def _cause(error: Exception) -> str:
    """The message of an unexpected error may quote the memory, so only its place is given."""
    if isinstance(error, UserError | OSError | ImportError):
        return str(getattr(error, "cause", error))[:300].rstrip(".")
    from traceback import extract_tb

    frame = extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {os.path.basename(frame.filename)} line {frame.lineno}"
