"""The names of the bundle's files, and the size limits that docs/commands.md lists."""

BUNDLE = "AI_MEMORY_BUNDLE"
MANIFEST = "manifest.toml"
INDEX = "index.md"
JOURNAL = "journal.jsonl"
ARCHIVE = "archive/entries.md"
VANISHED = "archive/vanished.md"  # entries that left their file without a command
LOST_FOLDER = "archive/lost"  # the last good version of each file that lost most of its entries
BASELINE_FOLDER = "runtime/seen"  # the memory files as a writer last saw them
COPY_ID = ".copy-id"  # ties a bundle to its safety copy
RETIREMENTS = "retired.txt"
HOT_STATE = "runtime/HOT_STATE.md"
INDEX_FOLDER = "runtime/index"
ANCHORS = "runtime/anchors"  # where the entries' paths and names were in the project
NOTE_CHECKS = "runtime/note-checks.json"  # the anchors behind HOT_STATE.md, and their results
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
# In a shared bundle, for entries of those kinds that the user has not chosen to publish.
PRIVATE_FILES = {kind: "private/" + KIND_FILES[kind].partition("/")[2] for kind in SHARED_KINDS}
# Every file that holds entries, with their kind.
ENTRY_FILES = {
    name: kind
    for kind in KIND_FILES
    for name in (KIND_FILES[kind], PRIVATE_FILES.get(kind))
    if name
}
SHARED_MEMORY = tuple(KIND_FILES[kind] for kind in SHARED_KINDS)
SHARED_FILES = (".gitattributes", MANIFEST, INDEX, RETIREMENTS, *SHARED_MEMORY)
MAX_ENTRY_BYTES = 16 * 1024
MAX_FILE_BYTES = 32 * 1024 * 1024
MAX_FILE_LINES = 300_000
MAX_MESSAGE_BYTES = 8 * 1024 * 1024
TOO_MANY_LINES = f"is over the limit of {MAX_FILE_LINES:,} lines"


def plural(kind: str) -> str:
    return "policies" if kind == "policy" else kind + "s"


def state_file(workstream: str) -> str:
    return f"state/{workstream}.md"
