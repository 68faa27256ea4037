"""The note's part from the personal bundle. It is in the frame, so no project's file holds it."""

import os
from collections.abc import Collection

from hotstate import __version__
from hotstate.bundle.context import PERSONAL_KINDS, personal_context, personal_root
from hotstate.bundle.manifest import NO
from hotstate.bundle.snapshot import Snapshot
from hotstate.fs.files import Folder
from hotstate.json_types import TYPE_CHECKING
from hotstate.layout import BUNDLE, KIND_FILES
from hotstate.text.dates import today
from hotstate.text.strings import short_hash, size

if TYPE_CHECKING:
    from hotstate.entry import Entry
    from hotstate.memory.store import Store

PERSONAL_BYTES = 768
_HEADING = "## Personal (the user's, for every project; this project's own rules win)\n"
_CACHE = "runtime/section.txt"  # in the personal bundle: a key, and the section


class PersonalSection:
    def __init__(self, text: str, shown: "Collection[Entry]") -> None:
        self.text, self.shown = text, shown


def personal_text(project: Snapshot) -> str:
    """It parses nothing if the stored section is for the files as they are now."""
    bundle = Folder(os.path.join(personal_root(), BUNDLE))
    if project.context.bundle.root == bundle.root or not os.path.isdir(bundle.root):
        return ""
    if project.manifest.setting("personal") in NO:
        return ""
    cached = bundle.read_if_possible(_CACHE).decode(errors="replace")
    key, _, rest = cached.partition("\n")
    expiry, _, text = rest.partition("\n")
    if key == _key(bundle, expiry, text) and not "" < expiry <= today():
        return text
    from hotstate.memory.store import Store

    return compile_personal(Store(Snapshot(personal_context()))).text


def compile_personal(store: "Store") -> PersonalSection:
    """Pins first, then policies, then the newest."""
    from hotstate.note.entry_text import flags_of, quote, with_marks
    from hotstate.note.order import by_rank

    entries = [e for e in store.live() if e.kind in PERSONAL_KINDS and not e.expired(today())]
    ranked = [e for kind in PERSONAL_KINDS for e in by_rank([e for e in entries if e.kind == kind])]
    lines: dict[Entry, str] = {}
    room = PERSONAL_BYTES - size(_HEADING + _more_line(len(entries)))
    for entry in sorted(ranked, key=lambda entry: not entry.pinned):
        line = f"- {with_marks(quote(entry.full_text, '  '), flags_of(entry), '  ')}\n"
        if not entry.withheld_reason and size(line) <= room:
            lines[entry] = line
            room -= size(line)
    text = "".join(lines[entry] for entry in entries if entry in lines)
    if any(KIND_FILES[kind] in store.read_errors() for kind in PERSONAL_KINDS):
        text += "A file can't be read: see `list --personal`.\n"
    elif len(lines) < len(entries):
        text += _more_line(len(entries) - len(lines))
    return PersonalSection(_HEADING + text if text else "", lines.keys())


def write_personal_cache(store: "Store", section: PersonalSection) -> None:
    from hotstate.fs.atomic import write_copy

    expiry = min((entry.expires for entry in store.entries if entry.expires > today()), default="")
    key = _key(store.context.bundle, expiry, section.text, store.snapshot.files)
    write_copy(store.context.bundle, _CACHE, f"{key}\n{expiry}\n{section.text}".encode())


def _more_line(count: int) -> str:
    return f"And {count:,} more, withheld or without room: `list --personal`.\n"


def _key(bundle: Folder, expiry: str, text: str, files: dict[str, bytes] | None = None) -> str:
    names = [KIND_FILES[kind] for kind in PERSONAL_KINDS]
    sources = [files.get(name) if files else bundle.read_if_possible(name) for name in names]
    return short_hash(ascii((__version__, sources, expiry, text)))
