"""The bundle's files and the skill: created if missing, and upgraded unless they were edited."""

import hashlib
import re

from hotstate.fs.files import Folder, normalize_line_ends
from hotstate.install.plan import Plan
from hotstate.install.program import FORMATTER_GUARD, template, template_names
from hotstate.layout import BUNDLE, IGNORE_ALL, IN_PRIVATE_FOLDER, INDEX

_CHECKSUM_LINE = rb"<!-- Written by hotstate \(([0-9a-f]{12})\)[^\n]*-->\s*\Z"


def install(plan: Plan, bundle: Folder, uses_private_folder: bool) -> None:
    files = {".gitignore": IGNORE_ALL, **FORMATTER_GUARD}
    files |= {name.removeprefix("bundle/"): template(name) for name in template_names("bundle")}
    for name, data in files.items():
        place = IN_PRIVATE_FOLDER.get(name, name) if uses_private_folder else name
        bundle.path(place)  # refuses a link
        if name == INDEX:
            write_unless_edited(plan, f"{BUNDLE}/{place}", data)
        elif plan.read(f"{BUNDLE}/{place}") is None:
            plan.write(f"{BUNDLE}/{place}", data)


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
