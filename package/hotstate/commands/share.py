"""Let git track the team's part of the memory. It stages and commits nothing."""

import os
from dataclasses import asdict, dataclass

from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.commands.common.render import with_notices
from hotstate.commands.common.result import Result
from hotstate.commands.common.transaction import save
from hotstate.errors import UserError
from hotstate.fs.atomic import Replacement, replace_files
from hotstate.fs.files import UnreadableFile
from hotstate.fs.text_file import TextFile
from hotstate.install import git, merge_driver
from hotstate.json_types import JsonObject
from hotstate.layout import BUNDLE, INDEX, MANIFEST, RETIREMENTS, SHARED_FILES, SHARED_MEMORY
from hotstate.markdown.document import Document
from hotstate.memory.draft import Draft
from hotstate.memory.retirements import HEADER
from hotstate.memory.sharing import RULES, with_rules
from hotstate.text.secrets import secret_lines


@dataclass(frozen=True)
class Shared(Result):
    shared: list[str]
    notices: list[str]

    def to_json(self) -> JsonObject:
        return asdict(self)

    def describe(self) -> str:
        lines = [
            "Git can now track policies, decisions, lessons and facts.",
            "Preferences, candidates, state, references, archive and journal stay private.",
            f"Nothing was staged. Review, then: git add {BUNDLE}",
            "A teammate pulls and runs `init`. Entries that they had before stay private.",
        ]
        return with_notices(lines, self.notices)


def run(context: Context) -> Shared:
    files, saved = save(context, "share", _share)
    saved.notices += merge_driver.install(context)
    if git.ask(context.root, "check-ignore", f"{BUNDLE}/{SHARED_MEMORY[0]}"):
        saved.notices.append(
            f"Warning: another ignore file still hides {BUNDLE}/. Remove it there."
        )
    if exposed := git.exposed_files(context.root):
        command = git.untrack_command(context.root, exposed)
        saved.notices.append(
            f"Warning: git tracks private files. In the project's root, run: {command}"
        )
    return Shared(files, saved.notices)


def _share(draft: Draft) -> list[str]:
    if draft.snapshot.is_off_branch:
        raise UserError("The memory is shared already, on another branch. Merge or check out that.")
    bundle = draft.context.bundle
    contents = {RETIREMENTS: bundle.read(RETIREMENTS) or HEADER.encode()}
    found = []
    originals: dict[str, tuple[bytes | None, bytes | None]] = {}
    for name in (*SHARED_MEMORY, INDEX, MANIFEST):
        draft.check_writable(name)
        document = Document(name, TextFile(bundle.read(name)), "")
        if document.read_error:
            raise UnreadableFile(name, document.read_error)
        allowed = {
            n + 1 for e in document.entries if "secret" in e.meta for n in range(e.start, e.end)
        }
        found += [f"{name} line {n}" for n in secret_lines(document.text) if n not in allowed]
        if not document.is_utf8:  # git can't merge UTF-16, and teammates' code pages differ
            if document.file.guess_warning:
                originals |= draft.copy_of_original(document)
            contents[name] = document.text.encode()
            draft.notices.append(f"{name} is now UTF-8, so that git can merge it.")
    if found:
        raise UserError(
            f"Nothing was shared: a likely secret is at {', '.join(found[:10])}. Remove it."
        )
    contents |= {name: with_rules(name, bundle.read(name)) for name in RULES}
    changes = [Replacement(bundle.path(name), *pair) for name, pair in originals.items()]
    changes += [Replacement(bundle.path(n), bundle.read(n), new) for n, new in contents.items()]
    if changes := [change for change in changes if change.old != change.new]:
        replace_files(changes)
        draft.log_final_change("Let git track the team's files.")
    draft.reload(Snapshot(draft.context))
    return [name for name in SHARED_FILES if os.path.exists(bundle.path(name))]
