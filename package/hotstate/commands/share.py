"""Let git track the team's part of the memory. It stages and commits nothing."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from hotstate.bundle.context import Context
from hotstate.bundle.manifest import ON_REQUEST, with_setting
from hotstate.bundle.snapshot import Snapshot
from hotstate.commands.common.publishing import check_publishable, publish
from hotstate.commands.common.render import entries_json, entry_line, with_notices
from hotstate.commands.common.result import Result
from hotstate.commands.common.transaction import save
from hotstate.commands.forget import find_all
from hotstate.errors import UsageError, UserError
from hotstate.fs.files import UnreadableFile
from hotstate.fs.text_file import TextFile
from hotstate.install import git, merge_driver
from hotstate.install.bundle_files import write_unless_edited
from hotstate.install.plan import Plan
from hotstate.install.program import template
from hotstate.json_types import JsonObject
from hotstate.layout import (
    BUNDLE,
    INDEX,
    KIND_FILES,
    MANIFEST,
    PRIVATE_FILES,
    RETIREMENTS,
    SHARED_FILES,
    SHARED_MEMORY,
)
from hotstate.markdown.document import Document
from hotstate.markdown.entry import Entry
from hotstate.memory.draft import Draft
from hotstate.memory.retirements import HEADER
from hotstate.memory.sharing import RULES, is_shared, with_rules
from hotstate.memory.store import Store
from hotstate.recovery.catch_up import with_entries_of, write_files
from hotstate.text.secrets import secret_lines
from hotstate.text.strings import counted

_LISTED = 200


@dataclass(frozen=True)
class Shared(Result):
    summary: list[str]
    entries: list[Entry]  # those that this publishes
    dry_run: bool
    shared: list[str] = field(default_factory=list)  # the files that git can track
    notices: list[str] = field(default_factory=list)

    def to_json(self) -> JsonObject:
        details = {"entries": entries_json(self.entries), "dry_run": self.dry_run}
        return {"shared": self.shared, "notices": self.notices} | details

    def describe(self) -> str:
        lines = self.summary
        if self.dry_run:
            count = counted(len(self.entries), "entry", "entries")
            lines = [f"Dry run: nothing was changed. It would publish {count}."]
        if self.dry_run or not self.shared:
            lines = lines + [entry_line(entry) for entry in self.entries[:_LISTED]]
            lines += ["And more: --json has all."] if self.entries[_LISTED:] else []
        return with_notices(lines, self.notices)


def run(
    context: Context, entries: Sequence[str] = (), on_request: bool = False, dry_run: bool = False
) -> Shared:
    if entries and on_request:
        raise UsageError("Run `share --on-request` first, and then `share ID`.")
    if entries:
        return _share_entries(context, list(entries), dry_run)
    store = Store(Snapshot(context))
    holds_back = on_request and not is_shared(context.root)
    published = [e for e in store.live() if e.file in SHARED_MEMORY and not holds_back]
    if dry_run:
        _checked_documents(store, holds_back)
        return Shared([], published, dry_run)
    files, saved = save(context, "share", lambda draft: _share(draft, on_request))
    saved.notices += merge_driver.install(context) + _warnings(context)
    summary = [
        "Git can now track all policies, decisions, lessons and facts, and each later save.",
        "To publish only what you choose, run `share --on-request`.",
    ]
    if saved.draft.snapshot.shares_on_request:
        summary = [
            "From now on, saves stay in private/. `share ID...` publishes entries.",
            f"The team's files hold {counted(len(published), 'entry', 'entries')}.",
        ]
    summary += [
        "Preferences, candidates, state, references, archive and journal stay private.",
        f"Nothing was staged. Review, then: git add {BUNDLE}",
        "A teammate pulls and runs `init`. Entries that they had before stay private.",
    ]
    return Shared(summary, published, dry_run, files, saved.notices)


def _share_entries(context: Context, words: list[str], dry_run: bool) -> Shared:
    if dry_run:
        store = Store(Snapshot(context))
        check_publishable(store, found := find_all(store.find, words))
        return Shared([], [entry for entry in found if entry.is_kept_private], dry_run)
    found, saved = save(context, "share", lambda draft: publish(draft, find_all(draft.find, words)))
    summary = "Published:" if found else "The team has that already."
    return Shared([summary], found, dry_run, notices=saved.notices)


def _warnings(context: Context) -> list[str]:
    warnings = []
    if git.ask(context.root, "check-ignore", f"{BUNDLE}/{SHARED_MEMORY[0]}"):
        warnings.append(f"Warning: another ignore file still hides {BUNDLE}/. Remove it there.")
    if exposed := git.exposed_files(context.root):
        command = git.untrack_command(context.root, exposed)
        warnings.append(f"Warning: git tracks private files. In the project's root, run: {command}")
    return warnings


def _checked_documents(store: Store, holds_back: bool) -> list[Document]:
    """The files that git will track. With `holds_back`, their entries will be moved out first."""
    if store.snapshot.is_off_branch:
        raise UserError("The memory is shared already, on another branch. Merge or check out that.")
    documents, found = [], []
    for name in (*SHARED_MEMORY, INDEX, MANIFEST):
        store.check_writable(name)
        document = Document(name, TextFile(store.context.bundle.read(name)), "")
        if document.read_error:
            raise UnreadableFile(name, document.read_error)
        if holds_back and name in SHARED_MEMORY:
            continue
        allowed = {
            n + 1 for e in document.entries if "secret" in e.meta for n in range(e.start, e.end)
        }
        found += [f"{name} line {n}" for n in secret_lines(document.text) if n not in allowed]
        documents.append(document)
    if found:
        raise UserError(
            f"Nothing was shared: a likely secret is at {', '.join(found[:10])}. Remove it."
        )
    return documents


def _share(draft: Draft, on_request: bool) -> list[str]:
    bundle = draft.context.bundle
    holds_back = on_request and not is_shared(draft.context.root)
    documents = _checked_documents(draft, holds_back)
    contents = _moved_to_private(draft) if holds_back else {}
    for document in documents:
        if not document.is_utf8:  # git can't merge UTF-16, and teammates' code pages differ
            if document.file.guess_warning:
                contents |= {n: new for n, (_, new) in draft.copy_of_original(document).items()}
            contents[document.name] = document.text.encode()
            draft.notices.append(f"{document.name} is now UTF-8, so that git can merge it.")
    if on_request and not draft.snapshot.shares_on_request:
        manifest = draft.snapshot.text_file(MANIFEST).text
        contents[MANIFEST] = with_setting(manifest, "share", ON_REQUEST).encode()
        plan = Plan(draft.context.root)  # the index of an earlier release knows no private/
        write_unless_edited(plan, f"{BUNDLE}/{INDEX}", template(f"bundle/{INDEX}"))
        contents.setdefault(INDEX, plan.read(f"{BUNDLE}/{INDEX}"))
        draft.notices += plan.notices
        for kind, name in PRIVATE_FILES.items():  # for hand edits
            if not (contents.get(name) or bundle.read(name)):
                contents[name] = template(f"bundle/{KIND_FILES[kind]}")
    contents[RETIREMENTS] = bundle.read(RETIREMENTS) or HEADER.encode()
    contents |= {name: with_rules(name, bundle.read(name)) for name in RULES}
    if any(data != bundle.read(name) for name, data in contents.items()):
        write_files(bundle, contents)
        draft.log_final_change("Let git track the team's files.")
    draft.reload(Snapshot(draft.context))
    return [name for name in SHARED_FILES if os.path.exists(bundle.path(name))]


def _moved_to_private(draft: Draft) -> dict[str, bytes | None]:
    """Each file moves whole, with its comments, and an empty one takes its place."""
    contents: dict[str, bytes | None] = {}
    for kind, name in PRIVATE_FILES.items():
        source, target = draft.document(KIND_FILES[kind]), draft.document(name)
        empty = template(f"bundle/{source.name}")
        if source.file.data != empty:
            contents[name] = with_entries_of(target, source, source.entries)
            contents[source.name] = empty
    return contents
