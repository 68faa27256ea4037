"""The one table of hook events: which feature runs which handler on which event.

The installer reads it to write a client's hook entries, and `hooks/main.py` to answer an event.
Several features may share an event. The client then still has one entry for it.

To add a feature:
1. Write a function in `hooks/` that takes an `Event` and returns a `Reply` or None.
2. Add it to `OPTIONAL_FEATURES`, to `HANDLERS` for each event, and to `MAIN_EVENTS`.
3. A new event also goes in `STATUS_LINES`, `package/hooks/*.json` and `template/opencode.js`.
4. Add the flag to docs/commands.md and the usage text in `package/install.py`.
"""

NOTE = "note"  # the one feature that is always on
NOTE_EVENTS = ("SessionStart", "SubagentStart")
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


_AFTER_A_CALL = {
    "sent_note.resend_note": {CUES, REMIND},
    "hold.record_caller": {CUES},
    "cues.add_cues": {CUES},
    "remind.ask_for_checkpoint": {REMIND},
}
# For each event, its handlers in order: a function in `hooks/`, with the features that need it.
HANDLERS = {
    **{event: {"session.inject_note": {NOTE}} for event in NOTE_EVENTS},
    "UserPromptSubmit": {
        "sent_note.record_shown_task": {RECALL},
        "sent_note.resend_note": {RECALL},
        "recall.add_relevant_entries": {RECALL},
        "catch_up.catch_up_on_changes": {RECALL},
    },
    "PreToolUse": {
        "hold.hold_call": {CUES},
        "sent_note.record_shown_task": {CUES},
        "hold.record_caller": {CUES},
    },
    EDIT_EVENT: {"hold.hold_call": {CUES}},
    # SessionStart also fires after a compaction, but we promise that it writes nothing.
    "PostCompact": {"delivery.reset": {RECALL, CUES}},
    "PostToolUse": _AFTER_A_CALL | {"catch_up.catch_up_on_changes": {CUES, REMIND}},
    FAILURE_EVENT: _AFTER_A_CALL,
}
# Where there is no list of the features that are on, as in a new clone, these events tell.
MAIN_EVENTS = {RECALL: "UserPromptSubmit", CUES: "PreToolUse", REMIND: "PostToolUse"}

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
ALL_EVENTS = tuple(HANDLERS)
EVENTS = tuple(event for event in ALL_EVENTS if event != EDIT_EVENT)  # as the clients know them


def client_event(event: str) -> str:
    return "PreToolUse" if event == EDIT_EVENT else event


def handlers_for(event: str, features: set[str]) -> list[str]:
    """If no listed feature uses the event, its entry is newer than the list, so all run."""
    handlers = HANDLERS.get(event, {})
    return [name for name, users in handlers.items() if users & features] or list(handlers)


def events_of(features: set[str]) -> list[str]:
    """The events that the note and `features` need."""
    return [e for e in HANDLERS if any(users & {NOTE, *features} for users in HANDLERS[e].values())]
