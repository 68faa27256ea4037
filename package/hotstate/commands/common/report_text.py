"""The report's data as terminal text, as Markdown, or in a few lines."""

from datetime import date

from hotstate.bundle.layout import KIND_FILES, plural
from hotstate.commands.common.render import brief, flags_of, with_notices
from hotstate.json_types import JsonObject
from hotstate.note.budget import NOTE_BYTES
from hotstate.text.strings import counted

_LISTED = 3
_BAR_WIDTH = 32
_TITLES = {
    "learned": "Learned",
    "undated": "Typed by hand, undated",
    "confirmed": "Confirmed",
    "mistakes_repeated": "Mistakes, repeated",
    "mistakes_open": "Mistakes, open",
    "mistakes_resolved": "Mistakes, resolved",
    "research_fresh": "Research, fresh",
    "research_near_expiry": "Research, near expiry",
    "research_expired": "Research, expired",
    "changed": "Resting on files that changed",
    "withheld": "Withheld from the note",
    "preferences": "Your preferences",
    "candidates": "Candidates that wait",
}


def describe(data: JsonObject) -> str:
    window = data["to"] if data["from"] == data["to"] else f"{data['from']} to {data['to']}"
    why = f" ({'; '.join(data['reasons'])})" if data["reasons"] else ""
    title = f"Memory report, {window}: {data['status']}{why}"
    sections = {
        f"{heading} ({len(data[key]):,})": _items(data[key])
        for key, heading in _TITLES.items()
        if data[key]
    }
    if data["workstreams"]:
        sections[f"Open work ({len(data['workstreams'])})"] = list(map(_work, data["workstreams"]))
    used = NOTE_BYTES - data["budget"]["bytes"]["free"]
    budget = f"The note: {used:,} of {NOTE_BYTES:,} bytes"
    if data["format"] == "compact":
        lines = [title, _activity(data), "; ".join(sections), f"{budget}. {_left_out(data)}"]
        return with_notices(list(filter(None, lines)), data)
    markdown = data["format"] == "markdown"
    lines = [("# " if markdown else "") + title, "", _activity(data)]
    for heading, items in sections.items():
        lines += ["", ("## " if markdown else "") + heading]
        lines += ["- " + (_as_text(item) if markdown else item) for item in items]
    fence = ["```"] if markdown else []
    lines += [
        "",
        ("## " if markdown else "") + budget,
        *fence,
        *_bars(data),
        *fence,
        _left_out(data),
    ]
    return with_notices(lines, data)


def _activity(data: JsonObject) -> str:
    damaged = data["damaged_journal_lines"]
    caveat = f" {counted(damaged, 'line')} of the journal can't be read." if damaged else ""
    if data["saves"] or data["learned"]:
        saves, tasks = counted(data["saves"], "save"), counted(data["finished"], "task")
        return f"{saves} by command in this window; {tasks} finished.{caveat}"
    text = "Nothing dated was saved in this window; work may have gone unrecorded."
    if data["last_save"]:
        days = (date.fromisoformat(data["to"]) - date.fromisoformat(data["last_save"])).days + 1
        text += f" The last save was on {data['last_save']}: try --date {data['to']} --days {days}."
    elif data["first_save"]:
        text += f" The first save came later: try --date {data['first_save']}."
    return text + caveat


def _items(entries: list[JsonObject]) -> list[str]:
    """A few: rules before facts, the most repeated first, then the newest."""
    ranked = sorted(entries, key=lambda entry: entry["added"] or "")[::-1]
    ranked.sort(key=lambda entry: (list(KIND_FILES).index(entry["kind"]), -entry.get("count", 1)))
    items = [
        f"{e['kind']} {e['id']}: {brief(e['text'], 70)}{flags_of(e)}" for e in ranked[:_LISTED]
    ]
    return items + ([f"and {len(entries) - _LISTED:,} more"] if len(entries) > _LISTED else [])


def _work(state: JsonObject) -> str:
    following = f"; next: {brief(state['next'], 60)}" if state["next"] else ""
    about = brief(state["objective"] or state["work"] or "no objective", 60)
    return f"{state['workstream']}: {about} ({len(state['open'])} open{following})"


def _bars(data: JsonObject) -> list[str]:
    return [
        f"{name:<10} {'#' * -(-count * _BAR_WIDTH // NOTE_BYTES):.<{_BAR_WIDTH}} {count:>5,}"
        for name, count in data["budget"]["bytes"].items()
        if count
    ]


def _left_out(data: JsonObject) -> str:
    parts = [counted(n, kind, plural(kind)) for kind, n in data["budget"]["left_out"].items() if n]
    return f"Left out: {', '.join(parts) or 'nothing'}."


def _as_text(item: str) -> str:
    """Stored words must not become a link, an image or HTML in a viewer."""
    return item.replace("\\", "\\\\").replace("<", "\\<").replace("](", "]\\(")
