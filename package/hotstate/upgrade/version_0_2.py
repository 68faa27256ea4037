"""Codex-Auxiliary-Memory 0.2. Its memory files stay as they are; what ran them is archived."""

from hotstate.client_table import DEFAULT_CLIENT
from hotstate.fs.atomic import write_files
from hotstate.fs.files import Folder
from hotstate.install.plan import Plan
from hotstate.layout import BUNDLE, INDEX, MANIFEST
from hotstate.upgrade.originals import free_name, keep_original

_ARCHIVE = "archive/0.2"
_ADAPTER = "ai-memory-adapter.ps1"
_MACHINERY = (
    INDEX,
    "README.md",
    "tests/test_adapter_v0.2.ps1",
    "runtime/HOT_STATE.md",
    "runtime/HOT_STATE.candidate.md",
    "runtime/HOT_STATE.rollback.md",
    MANIFEST,  # last, because it says that this is still to do
)


def archive_machinery(bundle: Folder) -> list[str]:
    for name in _MACHINERY:
        if (data := bundle.read(name)) is not None:
            keep_original(bundle, f"{_ARCHIVE}/{name.rpartition('/')[2]}", data)
            write_files(bundle, {name: None})
    return [
        "Adopted a Codex-Auxiliary-Memory 0.2 bundle. Its memory files are unchanged; its written "
        f"note and its instructions are in {BUNDLE}/{_ARCHIVE}/."
    ]


def replace_adapter(plan: Plan, tag: str) -> None:
    """Its hook entry gets our tag, so that `init` then writes our hook in that place."""
    script, hook_file = f"{DEFAULT_CLIENT.folder}/hooks/{_ADAPTER}", DEFAULT_CLIENT.hook_file
    if (data := plan.read(script)) is not None:
        place = free_name(Folder(plan.root), f"{BUNDLE}/{_ARCHIVE}/{_ADAPTER}", data)
        plan.write(place, data)
        plan.write(script, None)
    if hooks := plan.read(hook_file):
        plan.write(hook_file, hooks.replace(_ADAPTER.encode(), tag.encode()))
