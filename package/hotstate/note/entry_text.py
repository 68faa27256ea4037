"""One entry as the model gets it, with its headings, date and marks."""

from hotstate.markdown.entry import Entry
from hotstate.note.quote import quote
from hotstate.text.strings import clip, one_line, size


def conditions_of(entry: Entry) -> list[str]:
    """When the entry applies. They are never shortened, because that would change its meaning."""
    conditions = []
    if paths := entry.paths:
        conditions.append(f"only for {quote(', '.join(paths), '  ')}")
    if commands := entry.before:
        conditions.append(f"before {quote(', '.join(commands), '  ')}")
    return conditions


def marks_of(entry: Entry) -> str:
    marks = conditions_of(entry)
    if entry.changed:
        marks.append(f"{one_line(', '.join(entry.changed), 90)} changed since: check")
    if entry.kind == "lesson" and entry.count > 1:
        marks.append(f"seen {entry.count} times")
    if entry.resolved:
        marks.append("resolved")
    if "expires" in entry.meta:
        marks.append(f"expires {entry.expires}" if entry.expires else "unreadable expiry: check")
    return f" ({'; '.join(marks)})" if marks else ""


def cut_mark(entry: Entry) -> str:
    return f"… (cut: show {one_line(entry.id, 20)})"


def render_entry(entry: Entry, limit: int, remark: str = "") -> str:
    """A list item of at most `limit` bytes, for a delivery outside the note."""
    label = " ".join(filter(None, ("-", entry.kind, one_line(entry.id, 20), entry.date)))
    text = f"{label}: {quote(entry.full_text, '  ')}"
    marks = clip(marks_of(entry), limit // 2) + remark
    return clip(text, limit - size(marks), cut_mark(entry)) + marks
