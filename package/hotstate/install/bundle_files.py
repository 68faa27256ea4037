"""The bundle's files and the skill: created if missing, and upgraded unless they were edited."""

import hashlib
import re

from hotstate.bundle import manifest
from hotstate.fs.files import Folder
from hotstate.fs.text_file import TextFile, normalize_line_ends
from hotstate.install import git
from hotstate.install.plan import Plan
from hotstate.install.program import FORMATTER_GUARD, template, template_names
from hotstate.layout import BUNDLE, INDEX, KIND_FILES, MANIFEST, PRIVATE_FILES, SHARED_FILES
from hotstate.memory import sharing
from hotstate.memory.sharing import IGNORE_ALL

_CHECKSUM_LINE = rb"<!-- Written by hotstate \(([0-9a-f]{12})\)[^\n]*-->\s*\Z"
_LEGACY_ADAPTER = ".codex/hooks/ai-memory-adapter.ps1"
_LEGACY_FILES = (
    MANIFEST,
    INDEX,
    "README.md",
    "tests/test_adapter_v0.2.ps1",
    "runtime/HOT_STATE.md",
    "runtime/HOT_STATE.candidate.md",
    "runtime/HOT_STATE.rollback.md",
)


def install(plan: Plan, bundle: Folder, is_off_branch: bool) -> None:
    """On a branch from before sharing, a shared file would block the checkout back."""
    found = bundle.read(MANIFEST)
    manifest.refuse_newer(found)
    version = None if found is None else manifest.format_of(found)
    if version == 0:
        _adopt_legacy(plan, bundle)
    elif version is None:
        _archive(plan, f"{BUNDLE}/{MANIFEST}", f"archive/{MANIFEST}")
    ignored = bundle.read(".gitignore")
    if sharing.is_shared(plan.root):
        plan.write(f"{BUNDLE}/.gitignore", sharing.with_rules(".gitignore", ignored))
    elif ignored is None:
        plan.write(f"{BUNDLE}/.gitignore", IGNORE_ALL)
    for name, data in FORMATTER_GUARD.items():
        if bundle.read(name) is None:
            plan.write(f"{BUNDLE}/{name}", data)
    if manifest.setting(TextFile(found).text, "share") == manifest.ON_REQUEST:
        for kind, name in PRIVATE_FILES.items():  # for hand edits
            if bundle.read(name) is None:
                plan.write(f"{BUNDLE}/{name}", template(f"bundle/{KIND_FILES[kind]}"))
    for source in template_names("bundle"):
        name = source.removeprefix("bundle/")
        bundle.path(name)  # refuses a link
        if is_off_branch and name in SHARED_FILES:
            continue
        if name == INDEX:
            write_unless_tracked(plan, f"{BUNDLE}/{name}", template(source))
        elif plan.read(f"{BUNDLE}/{name}") is None:
            plan.write(f"{BUNDLE}/{name}", template(source))


def write_unless_tracked(plan: Plan, name: str, text: bytes) -> None:
    """Teammates may have different releases, and must not rewrite each other's files in turn."""
    old = plan.read(name)
    if not (old and sharing.is_shared(plan.root) and git.ask(plan.root, "ls-files", name)):
        write_unless_edited(plan, name, text)
    elif not normalize_line_ends(old).startswith(text):
        plan.notices.append(
            f"Kept the team's {name}. To get this release's, delete it and run `init`."
        )


def write_unless_edited(plan: Plan, name: str, text: bytes | None) -> None:
    """Write or remove one of our texts. Its last line has a hash that shows if it was edited."""
    old = plan.read(name)
    if old is not None and not _is_untouched(normalize_line_ends(old)):
        plan.notices.append(f"Kept {name}, which was edited. Delete it to get hotstate's own.")
    elif text is None:
        plan.write(name, None)
    else:
        checksum = (
            f"<!-- Written by hotstate ({_hash(text)}). Once edited, init leaves it alone. -->\n"
        )
        if normalize_line_ends(old or b"") != text + checksum.encode():
            plan.write(name, text + checksum.encode())


def _is_untouched(data: bytes) -> bool:
    checksum = re.search(_CHECKSUM_LINE, data)
    return checksum is not None and checksum[1].decode() == _hash(data[: checksum.start()])


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def _adopt_legacy(plan: Plan, bundle: Folder) -> None:
    """The memory files stay as they are; what 0.2 used to run them goes to the archive."""
    for name in _LEGACY_FILES:
        bundle.path(name)  # refuses a link
        _archive(plan, f"{BUNDLE}/{name}", f"archive/0.2/{name.rpartition('/')[2]}")
    _archive(plan, _LEGACY_ADAPTER, "archive/0.2/ai-memory-adapter.ps1")
    plan.notices.append(
        "Adopted a Codex-Auxiliary-Memory 0.2 bundle. Its memory files are unchanged; its written "
        f"note and its instructions are in {BUNDLE}/archive/0.2/."
    )


def _archive(plan: Plan, name: str, destination: str) -> None:
    if (data := plan.read(name)) is not None:
        destination = f"{BUNDLE}/{destination}"
        is_taken = plan.read(destination) not in (None, data)
        plan.write(f"{destination}.{_hash(data)}" if is_taken else destination, data)
        plan.write(name, None)
