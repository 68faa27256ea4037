"""The names of the bundle's files."""

BUNDLE = "AI_MEMORY_BUNDLE"
MANIFEST = "manifest.toml"
INDEX = "index.md"
JOURNAL = "journal.jsonl"
ARCHIVE = "archive/entries.md"
RETIREMENTS = "retired.txt"
HOT_STATE = "runtime/HOT_STATE.md"
INDEX_FOLDER = "runtime/index"
DEFAULT_WORKSTREAM = "current"

KIND_FILES = {
    "policy": "canonical/policy.md",
    "preference": "canonical/profile.md",
    "decision": "decisions/decisions.md",
    "lesson": "canonical/lessons.md",
    "fact": "canonical/facts.md",
    "candidate": "candidates/pending.md",
}
SHARED_KINDS = ("policy", "decision", "lesson", "fact")


def plural(kind: str) -> str:
    return "policies" if kind == "policy" else kind + "s"


def state_file(workstream: str) -> str:
    return f"state/{workstream}.md"
