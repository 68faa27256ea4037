"""The one table of hook events: which feature runs which handler on which event.

The installer reads it to write a client's hook entries, and `hooks/main.py` to answer an event.
Several features may share an event. The client then still has one entry for it.

To add a feature:
1. Write a function in `hooks/` that takes an `Event` and returns a `Reply` or None.
2. Add it to `OPTIONAL_FEATURES`, and to `HANDLERS` for each event. Its first row needs an event
   that is no other feature's first.
3. A new event also goes in `STATUS_LINES`, `package/hooks/*.json` and `template/opencode.js`.
4. Add the flag to docs/commands.md and the usage text in `package/install.py`.
"""

NOTE = "note"  # the one feature that is always on
RECALL, CUES, REMIND = "recall", "cues", "remind"

# A new installation has all of these. Each is also a flag of `init`, with this help text.
OPTIONAL_FEATURES = {
    RECALL: "turn on: relevant entries are added to each prompt",
    CUES: "turn on: entries arrive with the files and commands that they name",
    REMIND: "turn on: the agent is asked for a checkpoint before a compaction",
}

FEATURES_FILE = "features"  # beside the installed program: the features that are on
FAILURE_EVENT = "PostToolUseFailure"  # in some clients, a failed call sends this instead
# Our name for a second PreToolUse entry. Widening the first one would cost its trust in Codex.
EDIT_EVENT = "PreEdit"
MATCHERS = {  # the tools for which the client sends an event
    "PreToolUse": "Bash|PowerShell",
    EDIT_EVENT: "^(?:Edit|MultiEdit|Write|NotebookEdit|apply_patch|mcp__.*|.*-.*)$",
}


class Handler:
    """`function` in `hooks/<module>.py` takes an `Event` and returns a `Reply` or None."""

    def __init__(self, feature: str, event: str, module: str, function: str) -> None:
        self.feature, self.event = feature, event
        self.module, self.function = module, function


# A feature's first row names its main event. Where there is no list of the features that are on,
# as in a new clone, they are inferred from that event. So give each feature a different one.
HANDLERS = (
    Handler(NOTE, "SessionStart", "session", "inject_note"),
    Handler(NOTE, "SubagentStart", "session", "inject_note"),
    Handler(RECALL, "UserPromptSubmit", "sent_note", "record_shown_task"),
    Handler(RECALL, "UserPromptSubmit", "sent_note", "resend_note"),
    Handler(RECALL, "UserPromptSubmit", "recall", "add_relevant_entries"),
    Handler(CUES, "PreToolUse", "hold", "hold_call"),
    Handler(CUES, "PreToolUse", "sent_note", "record_shown_task"),
    Handler(CUES, "PreToolUse", "hold", "record_caller"),
    Handler(CUES, EDIT_EVENT, "hold", "hold_call"),
    # SessionStart also fires after a compaction, but we promise that it writes nothing.
    Handler(RECALL, "PostCompact", "delivery", "reset"),
    Handler(CUES, "PostCompact", "delivery", "reset"),
    Handler(CUES, "PostToolUse", "sent_note", "resend_note"),
    Handler(REMIND, "PostToolUse", "sent_note", "resend_note"),
    Handler(CUES, FAILURE_EVENT, "sent_note", "resend_note"),
    Handler(CUES, "PostToolUse", "hold", "record_caller"),
    Handler(CUES, FAILURE_EVENT, "hold", "record_caller"),
    Handler(CUES, "PostToolUse", "cues", "add_cues"),
    Handler(CUES, FAILURE_EVENT, "cues", "add_cues"),
    Handler(REMIND, "PostToolUse", "remind", "ask_for_checkpoint"),
    Handler(REMIND, FAILURE_EVENT, "remind", "ask_for_checkpoint"),
    Handler(RECALL, "UserPromptSubmit", "catch_up", "catch_up_on_changes"),
    Handler(CUES, "PostToolUse", "catch_up", "catch_up_on_changes"),
    Handler(REMIND, "PostToolUse", "catch_up", "catch_up_on_changes"),
)

# What a client shows as the name of each hook. Codex's trust depends on these texts too.
STATUS_LINES = {
    "SessionStart": "hotstate: load project memory",
    "SubagentStart": "hotstate: load project memory for a subagent",
    "UserPromptSubmit": "hotstate: recall memory for this prompt",
    "PreToolUse": "hotstate: check for a reminder about this command",
    EDIT_EVENT: "hotstate: check for a reminder about this edit",
    "PostToolUse": "hotstate: recall memory for this file or command",
    FAILURE_EVENT: "hotstate: recall memory for this error",
    "PostCompact": "hotstate: note the compaction",
}
ALL_EVENTS = tuple(dict.fromkeys(handler.event for handler in HANDLERS))
EVENTS = tuple(event for event in ALL_EVENTS if event != EDIT_EVENT)  # as the clients know them


def client_event(event: str) -> str:
    return "PreToolUse" if event == EDIT_EVENT else event


def handlers_for(event: str, features: set[str]) -> list[Handler]:
    """If no listed feature uses the event, its entry is newer than the list, so all run."""
    rows = [handler for handler in HANDLERS if handler.event == event]
    chosen = [handler for handler in rows if handler.feature in features] or rows
    return list({handler.function: handler for handler in chosen}.values())  # each runs once


def events_of(features: set[str]) -> list[str]:
    """The events that the note and `features` need."""
    wanted = {handler.event for handler in HANDLERS if handler.feature in (NOTE, *features)}
    return [event for event in ALL_EVENTS if event in wanted]


def features_served_by(events: set[str]) -> set[str]:
    """The optional features whose main event is among `events`."""
    main_events: dict[str, str] = {}
    for handler in HANDLERS:
        main_events.setdefault(handler.feature, handler.event)
    return {feature for feature, event in main_events.items() if event in events} - {NOTE}
