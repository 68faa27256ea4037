"""The one table of hook events: which feature runs which handler on which event.

The installer reads it to write a client's hook entries, and `hooks/main.py` to answer an event.
Several features may share an event. The client then still has one entry for it.
"""

NOTE = "note"  # the one feature that is always on

# Each optional feature is also a flag of `init`, with this help text.
OPTIONAL_FEATURES = {
    "recall": "also add relevant entries to each prompt",
    "remind": "also ask the agent for a checkpoint during long work",
}

FEATURES_FILE = "features"  # beside the installed program: the features that are on


class Handler:
    """`function` in `hooks/<module>.py` takes an `Event` and returns a `Reply` or None."""

    def __init__(self, feature: str, event: str, module: str, function: str) -> None:
        self.feature, self.event = feature, event
        self.module, self.function = module, function


# A feature's first row names its main event. Without that event, the feature counts as off.
HANDLERS = (
    Handler(NOTE, "SessionStart", "session", "inject_note"),
    Handler(NOTE, "SubagentStart", "session", "inject_note"),
    Handler("recall", "UserPromptSubmit", "recall", "add_relevant_entries"),
    # The session hook also runs after a compaction, but it must write nothing.
    Handler("recall", "PostCompact", "recall", "reset"),
    Handler("remind", "PostToolUse", "remind", "ask_for_checkpoint"),
)

EVENTS = tuple(dict.fromkeys(handler.event for handler in HANDLERS))


def events_of(features: set[str]) -> list[str]:
    """The events that the note and these features need."""
    wanted = {handler.event for handler in HANDLERS if handler.feature in (NOTE, *features)}
    return [event for event in EVENTS if event in wanted]


def features_served_by(events: set[str]) -> set[str]:
    """The optional features whose main event is among `events`."""
    main_events: dict[str, str] = {}
    for handler in HANDLERS:
        main_events.setdefault(handler.feature, handler.event)
    return {feature for feature in OPTIONAL_FEATURES if main_events[feature] in events}
