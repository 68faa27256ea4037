"""`review --edit`: open the list in the owner's editor, and apply it as one change."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from functools import partial

from hotstate import git
from hotstate.bundle.activity import Reach
from hotstate.bundle.context import Context
from hotstate.bundle.watch import parse_watched
from hotstate.commands import edit, forget, state
from hotstate.commands.common.entry_options import watched_again
from hotstate.commands.common.result import Result, bracketed_flags, entries_json, summary, whole
from hotstate.commands.common.transaction import explain_write_error, save
from hotstate.commands.common.validation import read_input
from hotstate.commands.review.concerns import task_as_entry
from hotstate.commands.review.editor_file import DROP, SHARE, Choice, ReviewFile
from hotstate.commands.review.items import Item, mark_as_kept
from hotstate.entry import CONFLICT, DUPLICATE, Entry
from hotstate.errors import UserError
from hotstate.fs.atomic import write_copy
from hotstate.json_types import JsonObject
from hotstate.layout import ENTRY_FILES, MAX_FILE_BYTES
from hotstate.memory.draft import Draft
from hotstate.memory.privacy import guard_private_files
from hotstate.memory.publishing import publish
from hotstate.text.dates import today


class Settled:
    """What became of the entries. Those that are passed over changed while the editor was open."""

    def __init__(self) -> None:
        self.kept: list[Entry] = []
        self.corrected: list[Entry] = []
        self.dropped: list[Entry] = []
        self.shared: list[Entry] = []
        self.passed_over: list[Entry] = []

    def result(self, notices: list[str]) -> Result:
        lines = [f"Dropped {entry.id}: {summary(entry)}" for entry in self.dropped]
        lines += [f"Corrected {entry.id}: {summary(entry)}" for entry in self.corrected]
        lines += [f"Published {e.id}: {whole(e)}{bracketed_flags(e)}" for e in self.shared]
        if lines or self.kept:
            counts = f"{len(self.kept):,}, corrected {len(self.corrected):,}"
            lines.append(f"Kept {counts}, dropped {len(self.dropped):,}, as one change.")
        data = {name: entries_json(entries) for name, entries in vars(self).items()}
        return Result(lines or ["Nothing was changed."], data, notices)


def settle_in_editor(context: Context, items: list[Item], reach: Reach) -> Result:
    if not items:
        return Settled().result(["No entry needs a look. `review --edit --all` opens them all."])
    editor, file = _editor(context), ReviewFile(items)
    name = f"runtime/review-{os.urandom(3).hex()}.txt"
    path = context.bundle.path(name)
    try:
        guard_private_files(context.bundle)
        write_copy(context.bundle, name, file.render(reach).encode())
    except OSError as error:
        raise UserError(explain_write_error(error, context)) from error
    while True:
        try:
            if not _is_saved_in_editor(editor, path):  # the file stays: it may not be open yet
                notice = "The file was not saved. (An editor in a window needs its --wait.)"
                return Settled().result([notice])
            choices = file.parse(read_input(path, MAX_FILE_BYTES).text)
            settled, saved = save(context, "review", partial(_apply, choices=choices))
            break
        except UserError as error:
            message = f"{str(error).rstrip('.')}. Nothing was changed. Your text is in {path}"
            if not _wants_another_try(message):
                raise UserError(message) from error
    notices = [notice for notice in saved.notices if not notice.startswith("Removed from")]
    if names := ", ".join(entry.id for entry in settled.passed_over):
        notices.append(
            f"Changed while the editor was open, so not applied: {names}. Your text is in {path}"
        )
    else:
        write_copy(context.bundle, name, None)
    return settled.result(notices)


def _editor(context: Context) -> str:
    """The one that git would take."""
    named = [os.environ.get(name, "") for name in ("GIT_EDITOR", "VISUAL", "EDITOR")]
    named[1:1] = git.ask(context.root, "config", "core.editor")
    if editor := next(filter(None, named), ""):
        return editor
    if not sys.stdin.isatty():
        raise UserError("`review --edit` needs a terminal, or an editor named in VISUAL or EDITOR.")
    return "notepad" if os.name == "nt" else "vi"


def _is_saved_in_editor(editor: str, path: str) -> bool:
    earlier = time.time() - 10  # so that even a quick save without a change is seen
    os.utime(path, (earlier, earlier))
    opened = os.stat(path).st_mtime_ns
    if status := _run_editor(editor, path):
        raise UserError(f"The editor ({editor}) ended with status {status}")
    return os.stat(path).st_mtime_ns != opened


def _run_editor(editor: str, path: str) -> int:
    """As in git, Ctrl-C is the editor's to handle, and on Windows git's own shell starts it."""
    # The shell must outlive a Ctrl-C too. Unlike an ignored signal, a trap is not inherited.
    command: str | list[str] = f"trap : INT; {editor} {shlex.quote(path)}"
    if os.name == "nt" and shutil.which("git"):
        command = ["git", "-c", f"alias.hotstate-edit=!{editor}", "hotstate-edit", path]
    elif os.name == "nt":
        command = f'{editor} "{path}"'
    handler = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        return subprocess.call(command, shell=isinstance(command, str))
    finally:
        signal.signal(signal.SIGINT, handler)


def _wants_another_try(message: str) -> bool:
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    print(f"{message}\nEdit it again? [Y/n] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().lower() in ("\n", "y\n", "yes\n")


def _apply(draft: Draft, choices: list[Choice]) -> Settled:
    settled = Settled()
    tasks = [task_as_entry(draft, name) for name in draft.snapshot.workstreams()]
    unchanged = {_identity(entry): entry for entry in draft.entries + tasks}
    drops, keeps = [], []
    for choice in choices:
        entry = unchanged.get(_identity(choice.entry))
        if entry is None:
            settled.passed_over.append(choice.entry)
        elif choice.word == DROP:
            drops.append(entry)
        else:
            keeps.append((entry, choice))
    winners = [entry.chain_id for entry, _ in keeps if entry.withheld_reason == CONFLICT]
    if len(set(winners)) < len(winners):
        raise UserError("Two versions in conflict are both kept: keep only one of them")
    _drop(draft, drops)
    to_publish = []
    for entry, choice in keeps:
        kept = _keep(draft, entry, choice.text)
        (settled.kept if choice.text is None else settled.corrected).append(kept)
        to_publish += [kept] if choice.word == SHARE else []
    if to_publish:
        settled.shared = publish(draft, list(map(draft.current, to_publish)))
    mark_as_kept(draft, settled.kept + settled.corrected)
    settled.dropped = drops
    return settled


def _identity(entry: Entry) -> tuple[object, ...]:
    return entry.version, entry.heading, entry.withheld_reason == DUPLICATE


def _drop(draft: Draft, entries: list[Entry]) -> None:
    needless = [entry for entry in entries if entry.withheld_reason == DUPLICATE]
    for entry in needless:  # unlike `forget`, this leaves the lines that say the same
        draft.log_event("forgotten", entry)
        draft.archive(entry)
        if entry.is_published:
            draft.rewrite(entry, None)
    for name in ENTRY_FILES:
        draft.document(name).remove([entry for entry in needless if entry.file == name])
    draft.invalidate()
    for entry in sorted(entries, key=lambda entry: -entry.start):  # items before their introduction
        if entry.kind == "state":
            state.apply(draft, state.Request(workstream=entry.id, finish=True))
        elif entry not in needless:
            forget.apply(draft, draft.current(entry))


def _keep(draft: Draft, entry: Entry, text: str | None) -> Entry:
    """The entry's own line changes only for a new text, or to clear a flag that is stored there."""
    if text is not None and entry.kind == "state":
        raise UserError(f"{entry.id} is a task: change it with `state --workstream {entry.id}`")
    fields: JsonObject = {"expires": "never"} if entry.expired(today()) else {}
    if entry.changed:
        names = parse_watched(watched_again(draft, entry))
        fields["watch"] = [os.path.join(draft.context.workspace, name) for name in names]
    is_flagged = bool(fields) or entry.withheld_reason == CONFLICT
    if is_flagged or text is not None:
        return edit.change(draft, draft.current(entry), text, confirm=is_flagged, **fields)
    if entry.outdated:
        draft.anchor_anew(entry)
    draft.log_event("kept", entry)
    return entry
