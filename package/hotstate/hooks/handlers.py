"""Run an event's handlers. One that fails must not cost the user their turn."""

from hotstate.errors import UserError
from hotstate.event_table import NOTE, Handler
from hotstate.hooks.event import Event, Reply
from hotstate.layout import BUNDLE


def run_handlers(handlers: list[Handler], event: Event) -> list[Reply]:
    replies = []
    for handler in handlers:
        try:
            # Import only what this event needs: start-up is most of a hook's time.
            module = __import__(f"hotstate.hooks.{handler.module}", fromlist=[handler.function])
            if reply := getattr(module, handler.function)(event):
                replies.append(reply)
        except Exception as error:
            replies += replies_after_failure([handler], error)
    return replies


def replies_after_failure(handlers: list[Handler], error: Exception) -> list[Reply]:
    """A missing note is reported. The other features only add help, so they fail silently."""
    cause = str(error)[:300] if isinstance(error, UserError | OSError) else type(error).__name__
    text = f"hotstate could not load the project's memory ({cause}). Tell the user; see {BUNDLE}."
    return [Reply(text, warning=text) for handler in handlers if handler.feature == NOTE]
