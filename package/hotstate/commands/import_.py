"""Bring another tool's notes in: as candidates, or with `--as` as the user's own entries."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from hotstate import layout
from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.client_table import CLIENTS
from hotstate.commands.common.result import Result, entries_json
from hotstate.commands.common.transaction import save
from hotstate.commands.common.validation import checked_kind, checked_text, read_input, secret_field
from hotstate.entry import Entry
from hotstate.errors import UserError
from hotstate.fields import FIELDS
from hotstate.fs.files import Folder
from hotstate.markdown.comment import split_hidden
from hotstate.markdown.front_matter import front_matter_end, front_matter_of, read_keys, scope_of
from hotstate.markdown.reader import Outline
from hotstate.memory.draft import Draft
from hotstate.text.invisible import visible
from hotstate.text.secrets import secret_lines
from hotstate.text.strings import counted, one_line, size
from hotstate.text.words import statement_key, text_key

_SUFFIXES = (".md", ".mdc", ".markdown", ".txt")
_MOST_FILES = 1000
_MOST_LABELS = 3  # in one memory of Claude Code: a title, its reason and its use
_OURS = f"{layout.BUNDLE}|{layout.TEAM}|hooks/hotstate|skills/supplementary-memory"
_FOR_THEIR_FOLDER = ("AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md")
# In the front matter of Cursor, Windsurf and Kiro, where it names no files.
_ON_REQUEST = "alwaysapply: false|trigger: (?:manual|model_decision)|inclusion: (?:manual|auto)"
_MEMORY_TYPES = ("user", "feedback", "project", "reference")
_POINTER = r"\[[^]]*]\((?:\./)?([^)#]+)\)(.*)"


@dataclass
class Source:
    name: str
    entries: list[Entry]
    notices: list[str]
    pointer: str = ""  # what stands for a rule file that its own tool loads only on request


def read_sources(context: Context, path: str, kind: str, allow_secret: bool) -> list[Source]:
    if not os.path.isdir(path):
        name = "stdin" if path == "-" else os.path.basename(path)
        return [_read(context, path, name, kind, allow_secret)]
    folder = Folder(os.path.realpath(path))
    if layout.BUNDLE in folder.root.split(os.sep):
        raise UserError(f"{path} is part of a memory. Give one of its files, or another folder.")
    names = [name for name in folder.walk() if name.lower().endswith(_SUFFIXES)]
    names = [name for name in names if not re.search(f"/(?:{_OURS}|node_modules)/", f"/{name}")]
    hidden = [name for name in names if "/." in f"/{name}"]
    names = [name for name in names if "/." not in f"/{name}"]
    if not 0 < len(names) <= _MOST_FILES:
        raise UserError(
            f"{path} has {len(names):,} Markdown or text files outside hidden folders. Give a "
            f"folder with 1 to {_MOST_FILES:,} of them, or one file."
        )
    sources = [_read(context, os.path.join(path, name), name, kind, allow_secret) for name in names]
    for source in sources if kind != "candidate" else ():
        if source.pointer:
            source.entries = [Entry(kind, source.pointer)]
            source.notices = [f"{source.name} is read only on request, so one entry points to it."]
    for source in sources:
        _skip_index_lines(source, names)
    if hidden:
        places = list(dict.fromkeys(os.path.dirname(name) or name for name in hidden))
        sources[0].notices.append(
            f"Skipped {counted(len(hidden), 'hidden file')} ({one_line(', '.join(places), 200)}). "
            "To import them, name their folder. Links to folders are never followed."
        )
    return sources


def _skip_index_lines(source: Source, names: list[str]) -> None:
    """A bare link says nothing. In Claude Code's index, the words after it repeat the file."""
    links = {entry: re.fullmatch(_POINTER, entry.text) for entry in source.entries}
    is_index = source.name == "MEMORY.md"
    skipped = {e for e, m in links.items() if m and m[1] in names and (is_index or not m[2])}
    if skipped:
        source.entries = [entry for entry in source.entries if entry not in skipped]
        count = counted(len(skipped), "link")
        source.notices.append(f"Skipped {count} in {source.name} to files that were read too.")


def _read(context: Context, path: str, name: str, kind: str, allow_secret: bool) -> Source:
    file = read_input(path, layout.MAX_FILE_BYTES)
    text = visible(file.text)
    if text.count("\n") > layout.MAX_FILE_LINES:
        raise UserError(f"{path} {layout.TOO_MANY_LINES}. Split it.")
    if not allow_secret and (numbers := secret_lines(text)):
        raise UserError(
            f"Line {numbers[0]} of {path} seems to hold a secret, so nothing was imported. "
            "Take it out; if it is not a secret, add --allow-secret."
        )
    lines = text.split("\n")
    entries = _as_one_memory(lines) or _as_document(lines, kind)
    parts = [part for entry in entries for part in _within_limit(entry)]
    notices = []
    place = "" if path == "-" else _place_in_project(context, path)
    folder, _, file_name = place.rpartition("/")
    if folder and file_name in _FOR_THEIR_FOLDER and not folder.startswith("."):
        for entry in parts:
            entry.scope = entry.scope or f"{folder}/**"
    elif (package := place.partition("/.")[0]) != place and not package.startswith("."):
        for entry in parts:  # as in apps/shop/.cursor/rules/
            entry.scope = _inside(package, entry.paths)
    if scopes := dict.fromkeys(glob for entry in parts for glob in entry.paths):
        notices.append(f"{name} applies only to {one_line(', '.join(scopes), 200)}, as before.")
    loaded_by = [c.title for c in CLIENTS.values() if place in c.rule_files]
    if loaded_by and kind != "candidate":
        notices.append(
            f"{' and '.join(loaded_by)} will also load {name} itself, and this copy will go out "
            "of date. To keep only the file, run `undo`."
        )
    return Source(name, parts, notices, _pointer_to(place or os.path.abspath(path), lines))


def _inside(package: str, globs: list[str]) -> str:
    """The `path` field for patterns that start at a package's folder."""
    moved = []
    for glob in globs or ["**"]:
        mark, pattern = ("!", glob[1:]) if glob.startswith("!") else ("", glob)
        if not pattern.startswith(f"{package}/"):
            anywhere = "**/" if "/" not in pattern and pattern != "**" else ""
            pattern = f"{package}/{anywhere}{pattern.removeprefix('./').lstrip('/')}"
        moved.append(mark + pattern)
    return "|".join(moved)


def _pointer_to(place: str, lines: list[str]) -> str:
    keys = _front_matter_keys(lines)
    is_on_request = any(re.fullmatch(_ON_REQUEST, f"{key}: {keys[key]}") for key in keys)
    if not is_on_request or scope_of(front_matter_of(lines)):
        return ""
    when = keys.get("description", "").lstrip(">|- ") or "the user names it"
    return f"Read {place} only if this applies: {when}"


def _front_matter_keys(lines: list[str]) -> dict[str, str]:
    keys = read_keys(front_matter_of(lines))
    return {key: " ".join(value).strip("\"'") for key, value in keys.items()}


def _place_in_project(context: Context, path: str) -> str:
    """Its path from the project's root, or "" for a file outside."""
    whole = Path(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
    is_inside = whole.is_relative_to(context.workspace)
    return whole.relative_to(context.workspace).as_posix() if is_inside else ""


def _as_one_memory(lines: list[str]) -> list[Entry]:
    """Claude Code keeps one memory in a file, with its reason and its use in further paragraphs."""
    keys = _front_matter_keys(lines)
    if "name" not in keys or keys.get("type") not in _MEMORY_TYPES:
        return []
    if len(Outline(lines, "candidate", keep_all_headings=True).headings) > _MOST_LABELS:
        return []  # a topic file, whose sections are found one by one
    description = keys.get("description", "")
    body = split_hidden("\n".join(lines[front_matter_end(lines) :]).strip())[0]
    if text_key(description) not in text_key(body):
        body = f"{body}\n\n({description})".strip()
    entry = Entry("candidate", body)
    entry.scope = scope_of(front_matter_of(lines))
    return [entry] if body else []


def _as_document(lines: list[str], kind: str) -> list[Entry]:
    outline = Outline(lines, kind, keep_all_headings=kind == "candidate")
    in_use = {entry.context[:n] for entry in outline.entries for n in range(len(entry.context) + 1)}
    # An introduction is already in the context of its items.
    said = [e for e in outline.entries if len(e.stands_for) > len(e.context)]
    introductions = {entry for entry in said if entry.stands_for in in_use}
    return [entry for entry in outline.entries if entry not in introductions]


def _within_limit(entry: Entry) -> list[Entry]:
    """Each part of a very long entry keeps the context."""
    limit = max(1000, layout.MAX_ENTRY_BYTES - (size(entry.full_text) - size(entry.text)))
    texts = []
    data = entry.text.encode()
    while len(data) > limit:
        head = data[:limit].decode(errors="ignore")
        cut = max(head.rfind("\n"), head.rfind(" "))
        texts.append(head[:cut] if cut > len(head) // 2 else head)
        data = data[size(texts[-1]) :]
    return [entry.revised(text) for text in (*texts, data.decode()) if text.strip()]


def run(context: Context, file: str, kind: str = "", allow_secret: bool = False) -> Result:
    copies = Snapshot(context).conflict_copies
    if file in copies:  # as the note names it
        file = context.bundle.path(file)
    own = (copies[name] for name in copies if context.bundle.path(name) == os.path.realpath(file))
    kind = checked_kind(kind or layout.ENTRY_FILES.get(next(own, ""), "candidate"))
    sources = read_sources(context, file, kind, allow_secret)
    entries, saved = save(context, "import", lambda draft: _add(draft, sources, kind, allow_secret))
    known = sum(len(source.entries) for source in sources) - len(entries)
    already = f" ({known} known already)" if known else ""
    lines = [f"Imported {counted(len(entries), kind, layout.plural(kind))}{already}."]
    if entries and kind == "candidate":
        lines.append("See them with `list candidate`; adopt some with `promote ENTRY... KIND`.")
    notices = [notice for source in sources for notice in source.notices]
    if entries and saved.note.overflow:
        notices.append(
            "The note is now DEGRADED, because these do not fit. `undo` takes them out again. "
            "Then save one short entry that points to the file, with --path or --when."
        )
    return Result(
        lines, {"entries": entries_json(entries), "known": known}, notices + saved.notices
    )


def _add(draft: Draft, sources: list[Source], kind: str, allow_secret: bool) -> list[Entry]:
    # What was only a candidate is not yet known as the user's own.
    others = [e for e in draft.live() if kind == "candidate" or e.kind != "candidate"]
    known = set(map(_identity, others))
    added = []
    for source in sources:
        for found in source.entries:
            if _identity(found) in known:
                continue
            known.add(_identity(found))
            # A candidate is promoted alone, so its context goes into its text.
            text = found.full_text if kind == "candidate" else found.text
            fields = {key: found.value(key) for key, field in FIELDS.items() if field.imported}
            fields["source"] = f"import:{source.name}"
            fields |= secret_field(found.full_text, *fields.values()) if allow_secret else {}
            entry = draft.new_entry(kind, checked_text(draft, text, allow_secret), fields)
            entry.added = min(found.own_date or entry.added, entry.added)
            if kind != "candidate":
                entry.number, entry.lead_ins = found.number, found.lead_ins
                entry.set_context(found.context)
            draft.log_event("imported", entry)
            added.append(entry)
    draft.add_all(added)
    return added


def _identity(entry: Entry) -> tuple[str, ...]:
    return statement_key(entry.full_text), *entry.paths
