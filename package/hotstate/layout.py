"""The names of the bundle's files, and the size limits that docs/commands.md lists."""

BUNDLE = "AI_MEMORY_BUNDLE"
TEAM = "AI_MEMORY_TEAM"  # beside the bundle: the team's entries, which git tracks
TEAM_README = f"{TEAM}/README.md"
IGNORE_ALL = b"*\n"  # the .gitignore of each folder of ours that git must not track
MANIFEST = "manifest.toml"
INDEX = "index.md"
JOURNAL = "journal.jsonl"
ARCHIVE = "archive/entries.md"
CHECKPOINT = "runtime/versions"  # the journal's last version of each file
JOURNALLED = "runtime/journalled"  # `Snapshot.mark` when the journal last matched the files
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
TEAM_KINDS = ("policy", "decision", "lesson", "fact")

# Old branches of a project may track some names inside the bundle. A checkout of one overwrites
# those files, and the way back deletes them. Such a project keeps its own in a private folder.
PRIVATE_FOLDER = "private"
BRANCH_FILES = tuple(KIND_FILES[kind] for kind in TEAM_KINDS)
IN_PRIVATE_FOLDER = {
    name: f"{PRIVATE_FOLDER}/{name.rpartition('/')[2]}" for name in (*BRANCH_FILES, INDEX, MANIFEST)
}
MANIFESTS = (IN_PRIVATE_FOLDER[MANIFEST], MANIFEST)
INDEXES = (IN_PRIVATE_FOLDER[INDEX], INDEX)
OLD_BRANCH_MARK = "retired.txt"  # every such branch tracks this file
OWN_BUNDLE_MARKS = (JOURNAL, PRIVATE_FOLDER, "runtime/lock")  # no branch tracks these

# Every file of the bundle that holds entries, with their kind.
ENTRY_FILES = {
    name: kind
    for kind, usual in KIND_FILES.items()
    for name in (usual, IN_PRIVATE_FOLDER.get(usual, usual))
}
MAX_ENTRY_BYTES = 16 * 1024
MAX_TEAM_FILE_BYTES = 1024 * 1024
MAX_FILE_BYTES = 32 * 1024 * 1024
MAX_FILE_LINES = 300_000
INPUT_FILE = "runtime/input.txt"  # on Windows, the agent passes a text through this file
# The MCP tools that run without the user's approval. They never change the team's folder.
UNASKED_TOOLS = ("note", "search", "show", "review", "remember", "state")
SHOWN_FIRST = "shownFirst"  # in a hook's reply: an object to print on a line of its own before it
MAX_MESSAGE_BYTES = 8 * 1024 * 1024
TOO_MANY_LINES = f"is over the limit of {MAX_FILE_LINES:,} lines"


def plural(kind: str) -> str:
    return "policies" if kind == "policy" else kind + "s"


def is_team_file(name: str) -> bool:
    """The team's files are named from the project's root, and all others from the bundle."""
    return name.startswith(TEAM)


def project_path(name: str) -> str:
    return name if is_team_file(name) else f"{BUNDLE}/{name}"


def state_file(workstream: str) -> str:
    return f"state/{workstream}.md"


def task_in(file: str) -> str:
    return file.removeprefix("state/").removesuffix(".md")
