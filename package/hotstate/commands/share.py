"""Let git track the team's part of the memory. It stages and commits nothing."""

import os

from hotstate.base import Data, Refusal
from hotstate.commands._saving import save
from hotstate.commands._wording import with_notices
from hotstate.install import git
from hotstate.memory.atomic import Replacement, replace_files
from hotstate.memory.document import Document
from hotstate.memory.draft import Draft
from hotstate.memory.files import Unreadable
from hotstate.memory.layout import BUNDLE, INDEX, KIND_FILES, MANIFEST, RETIREMENTS, SHARED_KINDS
from hotstate.memory.place import Place
from hotstate.memory.retirements import HEADER
from hotstate.memory.secrets import secret_lines
from hotstate.memory.sources import Sources

_MEMORY = tuple(KIND_FILES[kind] for kind in SHARED_KINDS)
SHARED_FILES = (".gitignore", ".gitattributes", MANIFEST, INDEX, RETIREMENTS, *_MEMORY)
_RULES = {
    ".gitignore": ["*", "!/canonical/", "!/decisions/", *(f"!/{name}" for name in SHARED_FILES)],
    ".gitattributes": [f"/{name} text=auto merge=union" for name in (*_MEMORY, RETIREMENTS)],
}


def run(place: Place) -> Data:
    data = save(place, "share", _share).data
    if git.ask(place.root, "check-ignore", f"{BUNDLE}/{_MEMORY[0]}"):
        data["notices"].append(
            f"Warning: another ignore file still hides {BUNDLE}/. Take it out there."
        )
    return data


def _share(draft: Draft) -> Data:
    bundle = draft.place.bundle
    contents = {RETIREMENTS: bundle.read(RETIREMENTS) or HEADER.encode()}
    found = []
    for name in (*_MEMORY, INDEX, MANIFEST):
        draft.check_writable(name)
        document = Document(name, bundle.read(name), "")
        if document.fault:
            raise Unreadable(name, document.fault)
        allowed = {
            n + 1 for e in document.entries if "secret" in e.meta for n in range(e.start, e.end)
        }
        found += [f"{name} line {n}" for n in secret_lines(document.text) if n not in allowed]
        if not document.is_utf8:  # git can't merge UTF-16, and teammates' code pages differ
            contents[name] = document.text.encode()
            draft.notices.append(f"{name} is now UTF-8, so that git can merge it.")
    if found:
        raise Refusal(
            f"Nothing was shared: a likely secret is at {', '.join(found[:10])}. Remove it."
        )
    for name, rules in _RULES.items():
        lines = Document(name, bundle.read(name), "").lines
        if missing := [rule for rule in rules if rule not in lines]:
            contents[name] = "\n".join([*lines, *missing, ""]).encode()
    changes = [Replacement(bundle.path(n), bundle.read(n), new) for n, new in contents.items()]
    replace_files([change for change in changes if change.old != change.new])
    draft.reload(Sources(draft.place))
    return {"shared": [name for name in SHARED_FILES if os.path.exists(bundle.path(name))]}


def describe(data: Data) -> str:
    lines = [
        "Git can now track policies, decisions, lessons and facts.",
        "Preferences, candidates, state, references, archive, journal and runtime/ stay private.",
        f"Nothing was staged. Review, then: git add {BUNDLE}",
        "A teammate clones and runs `init`.",
    ]
    return with_notices(lines, data)
