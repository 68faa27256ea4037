"""The files that format 1 tracked inside the bundle become one team file for each entry.

The result depends only on the tracked text, so teammates who convert separately get the same files.
"""

import os
from collections import Counter

from hotstate import git, layout
from hotstate.bundle.context import Context
from hotstate.bundle.manifest import Manifest
from hotstate.bundle.snapshot import Snapshot
from hotstate.bundle.team_files import TeamFiles
from hotstate.entry import Entry
from hotstate.fs.atomic import write_files
from hotstate.fs.files import Folder, TextFile, digest_of
from hotstate.history.current import History
from hotstate.markdown.document import Document
from hotstate.memory.draft import Draft
from hotstate.memory.publishing import README, team_versions
from hotstate.memory.store import Store
from hotstate.memory.team import Team, format_team_file
from hotstate.memory.transfer import document_of
from hotstate.text.strings import counted, short_hash
from hotstate.upgrade import weave
from hotstate.upgrade.encodings import readable
from hotstate.upgrade.originals import ORIGINALS, add_private, keep_original
from hotstate.upgrade.retirements import Retirements

_MARK = layout.OLD_BRANCH_MARK
TRACKED_FILES = (*layout.IN_PRIVATE_FOLDER, ".gitattributes", _MARK)  # removed in this order
_UNFINISHED_OPERATIONS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "rebase-merge", "rebase-apply")


def convert_shared_files(context: Context, is_other_worktree: bool = False) -> list[str]:
    """Only in the checkout where the command runs, because the files belong to its branch."""
    folder = Folder(os.path.join(context.workspace, layout.BUNDLE))
    if not os.path.lexists(folder.path(_MARK)):
        return []
    documents = [read_shared_file(name, folder.read(name)) for name in layout.BRANCH_FILES]
    own_git = Folder(context.checkout.git) if context.checkout else None
    if own_git and any(map(own_git.modified, _UNFINISHED_OPERATIONS)):
        return ["The team's entries are converted once git's merge or rebase is finished."]
    if damaged := [f"{d.name} {d.read_error}" for d in documents if d.read_error]:
        return [f"The team's entries are not converted yet: {damaged[0]}. Fix it, then run `init`."]
    has_conversion = git.ask(context.workspace, "rev-list", "--all", "-1", "--", layout.TEAM)
    if has_conversion or is_other_worktree:
        return _take_back_uncommitted(context, folder, documents)
    return _convert(context, folder, documents)


def read_shared_file(name: str, data: bytes | None) -> Document:
    """With its woven entries taken apart."""
    file = TextFile(readable(data))
    text = "\n".join(weave.unweave(file.text.split("\n")))
    document = document_of(name, text.encode() if file.is_utf8 else data)
    for entry in document.entries:
        entry.meta = {key: value for key, value in entry.meta.items() if key != weave.FIELD}
    return document


def rescue_overwritten_files(context: Context) -> list[str]:
    """A pull may have put the team's files in the place of private ones."""
    os.makedirs(context.bundle.path(layout.PRIVATE_FOLDER), exist_ok=True)
    accidents, count = History(Store(Snapshot(context))).losses(), 0
    for loss in (loss for losses in accidents.values() for loss in losses):
        if loss.file in layout.BRANCH_FILES:
            add_private(context, loss.good, loss.entries)
            count += len(loss.entries)
    entries = counted(count, "entry", "entries")
    return [f"Git had replaced your private files. Their {entries} are back."] if count else []


def _committed(context: Context, name: str) -> bytes:
    return git.output(context.workspace, "cat-file", "blob", f"HEAD:./{layout.BUNDLE}/{name}")


def _take_back_uncommitted(
    context: Context, folder: Folder, documents: list[Document]
) -> list[str]:
    """Another branch has the conversion. A second one, or a changed file, would block its merge."""
    committed = {name: _committed(context, name) for name in (*layout.BRANCH_FILES, _MARK)}
    shared = [e for d in documents for e in read_shared_file(d.name, committed[d.name]).entries]
    versions, chains, count = {e.version for e in shared}, {e.chain_id for e in shared}, 0
    removed = len(chains - {entry.chain_id for d in documents for entry in d.entries})
    for document in documents:
        new = [entry for entry in document.entries if entry.version not in versions]
        for entry in (entry for entry in new if entry.chain_id in chains):
            # A correction becomes an entry of its own, or the team's version would hide it.
            entry.stored_id = short_hash(f"{entry.id} {entry.text}")[:8]
            entry.meta = entry.revised(replaces="").meta
        add_private(context, document_of(document.name, b""), new)
        count += len(new)
    for name, data in committed.items():
        if (now := folder.read(name)) is not None and digest_of(now) != digest_of(data):
            keep_original(context.bundle, f"{ORIGINALS}/{name}", now)
            has_other_ends = b"\r\n" in now and b"\r" not in data  # as with git's autocrlf
            data = data.replace(b"\n", b"\r\n") if has_other_ends else data
            write_files(folder, {name: data or None})
    notices = _kept_private(count)
    if removed:
        entries = counted(removed, "team entry", "team entries")
        notices.append(f"No commit had your removal of {entries}. `forget` again after the merge.")
    if count and git.ask(folder.root, "diff", "--cached", "--name-only", "--", *committed):
        notices.append(f"That is still staged. In {folder.root}, run `git restore --staged .`")
    return notices


def _convert(context: Context, folder: Folder, documents: list[Document]) -> list[str]:
    originals = {name: data for name in TRACKED_FILES if (data := folder.read(name)) is not None}
    for name, data in originals.items():
        keep_original(context.bundle, f"{ORIGINALS}/{name}", data)
    retirements = Retirements(TextFile(originals[_MARK]).text)
    entries = [entry for document in documents for entry in document.entries]
    live = _without_retired(entries, retirements)
    _archive(context, [entry for entry in entries if entry not in live])
    private = _not_meant_for_the_team(context, live, Manifest([originals.get(layout.MANIFEST)]))
    for document in documents:
        add_private(context, document, [e for e in private if e.kind == document.kind])
    files = _team_files(context, [entry for entry in live if entry not in private], retirements)
    readme = {layout.TEAM_README: README.encode()} if files else {}
    write_files(Folder(context.workspace), readme | files)
    write_files(folder, dict.fromkeys(originals))
    return [
        f"Converted the team's entries: {layout.TEAM}/ has {counted(len(files), 'new file')}, and "
        f"the originals are in {layout.BUNDLE}/{ORIGINALS}/. Nothing was staged. Before you pull, "
        f"commit both folders (`git add -A`): git then stops tracking {layout.BUNDLE}/.",
        *_kept_private(len(private)),
    ]


def _without_retired(entries: list[Entry], retirements: Retirements) -> list[Entry]:
    """Also without repeats, which a union merge leaves."""
    counts = Counter(entry.id for entry in entries)
    live = [e for e in entries if not retirements.has_retired(e, counts[e.id] > 1)]
    return list({(entry.id, entry.kind, entry.words): entry for entry in live}.values())


def _archive(context: Context, entries: list[Entry]) -> None:
    draft = Draft(Snapshot(context))
    known = {entry.words for entry in draft.archived()}
    for entry in (entry for entry in entries if entry.words not in known):
        draft.archive(entry)
    write_files(context.bundle, {name: new for name, (_, new) in draft.contents().items()})


def _not_meant_for_the_team(context: Context, entries: list[Entry], old: Manifest) -> list[Entry]:
    """Plain `share` put every save in the tracked files. What no commit has stays private."""
    chains = {entry.chain_id for entry in entries}
    if context.checkout and old.setting("share") != "on-request":
        committed = (read_shared_file(n, _committed(context, n)) for n in layout.BRANCH_FILES)
        chains = {entry.chain_id for document in committed for entry in document.entries}
    return [e for e in entries if e.chain_id not in chains or e.has_secret()]


def _team_files(
    context: Context, entries: list[Entry], retirements: Retirements
) -> dict[str, bytes]:
    """Where 1.x withheld versions that conflict, the file gets git's conflict markers."""
    existing = TeamFiles(context.workspace).files
    known = {entry.id for entry in Team(existing).entries()}
    entries = sorted(entries, key=lambda entry: entry.place)
    chains: dict[str, list[Entry]] = {}
    disputed = set()
    for entry, version in zip(entries, team_versions(entries, entries), strict=True):
        chain = entry.chain_id if entry.stored_id else f"{entry.id} {entry.start}"
        chains.setdefault(chain, []).append(version)
        if "conflict" in entry.meta or entry.parse_error or retirements.disputes(entry):
            disputed.add(chain)
    files = {}
    for chain, (first, *others) in chains.items():
        lines = format_team_file(first)
        if others or chain in disputed:
            rest = [line for other in others for line in format_team_file(other)]
            lines = ["<<<<<<< one version", *lines, "=======", *rest, ">>>>>>> the other"]
        if first.id not in known and first.file not in existing:
            files[first.file] = "\n".join([*lines, ""]).encode()
    return files


def _kept_private(count: int) -> list[str]:
    entries = counted(count, "entry", "entries")
    notice = f"Kept {entries} private that no commit had shared. `share ID` publishes one."
    return [notice] if count else []
