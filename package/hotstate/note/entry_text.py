"""One entry as the model gets it, with its headings, date and marks."""

import re
from itertools import takewhile

from hotstate.layout import BUNDLE
from hotstate.markdown.entry import Entry
from hotstate.markdown.fields import FIELDS
from hotstate.text.dates import today
from hotstate.text.invisible import visible
from hotstate.text.strings import clip, clip_middle, one_line, size

_CONTROLS = dict.fromkeys([*range(9), *range(11, 32), *range(0x7F, 0xA0), 0x2028, 0x2029], " ")
_OWN_LINE = (
    r"#+ *(?:Project memory|AI Memory|(?:State|Policies|Preferences|Decisions|Lessons|Facts"
    r"|Problems)(?: \(|$))|Not shown:|Find:|Save:|Task:"
    r"|\w{1,20}_SHA256 *="
)
_HEADING = r"#{1,6}(?:\s|$)"
CHECK_ADVICE = "Check it, then `edit ID --text NEW`, or `edit ID --confirm` if it still holds."
_CLIENT_TAG = r"(?i)<(?=/?(?:system|hook_|developer|user_instructions|environment_context)|\|)"


def flags_of(entry: Entry, is_listing: bool = False, with_outdated: bool = True) -> list[str]:
    """What a reader must know besides the text. A listing also has what only its owner needs."""
    flags = [entry.withheld_reason] if is_listing and entry.withheld_reason else []
    flags += [entry.owner] if is_listing and entry.owner else []
    flags += _labels(entry, listed_only=False)
    if with_outdated and (reasons := entry.outdated):
        listed = "; ".join(reasons if is_listing else reasons[:2])
        flags.append(f"Check: {one_line(listed, 600 if is_listing else 200)}")
    if entry.changed:
        flags.append(f"{one_line(entry.masked(', '.join(entry.changed)), 90)} changed since: check")
    if entry.kind == "lesson" and entry.count > 1:
        flags.append(f"seen {entry.count} times")
    if entry.resolved:
        flags.append("resolved")
    if entry.expires:
        flags.append(f"{'expired' if entry.expired(today()) else 'expires'} {entry.expires}")
    elif "expires" in entry.meta:
        flags.append("unreadable expiry: check")
    return flags + _labels(entry, listed_only=True) if is_listing else flags


def _labels(entry: Entry, listed_only: bool) -> list[str]:
    """They are never shortened: half of a condition has another meaning."""
    return [
        field.label.format(quote(entry.masked(", ".join(values)), "  "))
        for key, field in FIELDS.items()
        if field.label and field.listed_only == listed_only and (values := entry.values(key))
    ]


def marks_of(entry: Entry, with_outdated: bool = True) -> str:
    flags = flags_of(entry, with_outdated=with_outdated)
    return f" ({'; '.join(flags)})" if flags else ""


def cut_mark(entry: Entry) -> str:
    if entry.passage:
        return f"… (cut: {BUNDLE}/{entry.file}:{entry.start + 1})"
    return f"… (cut: show {one_line(entry.id, 20)})"


def render_entry(entry: Entry, limit: int, remark: str = "") -> str:
    """A list item of at most `limit` bytes, for a delivery outside the note."""
    text = quote(f"{entry.number} {entry.text}".lstrip(), "  ")
    if entry.context:
        is_block = text.startswith(("```", "~~~", "|"))
        text = heading_of(entry.context, limit // 2) + (":\n  " if is_block else ": ") + text
    marks = clip(marks_of(entry), limit // 2) + remark
    text = clip(f"{label_of(entry)}: {text}", limit - size(marks) - 3, cut_mark(entry))
    return with_marks(text, marks, "  ")


def with_marks(text: str, marks: str, margin: str) -> str:
    """On the line of a closing fence they would keep it open."""
    is_after_code = marks and text.endswith(("```", "~~~"))
    return f"{text}\n{margin}{marks.lstrip()}" if is_after_code else text + marks


def label_of(entry: Entry) -> str:
    return " ".join(filter(None, ("-", entry.kind, one_line(entry.id, 20), entry.date)))


def heading_of(context: tuple[str, ...], limit: int) -> str:
    """Shortened in the middle, because a status is at its start and a lead-in at its end."""
    return clip_middle(quote(" > ".join(context), "  "), limit)


def quote(text: str, margin: str) -> str:
    """Every line but the first is indented by `margin`; none can be a heading."""
    text = visible(text)
    if not text.isprintable():
        text = text.translate(_CONTROLS)
    if "<" in text:
        text = re.sub(_CLIENT_TAG, r"<\\", text)
    if "\n" not in text:
        return "\\" + text if re.match(_HEADING, text) else text
    from hotstate.markdown.syntax import FENCE  # slow to import, and a cue is mostly one line

    lines = []
    in_fence = False
    for line in text.split("\n"):
        words = line.strip()
        in_fence ^= bool(FENCE.match(line))
        is_heading = re.match(_HEADING, words) or not words.strip("=") or not words.strip("-")
        is_own_line = re.match(_OWN_LINE, words, re.NOFLAG if in_fence else re.IGNORECASE)
        if words and ((is_heading and not in_fence) or is_own_line):
            line = line[: len(line) - len(line.lstrip())] + "\\" + words
        if words or in_fence:
            lines.append(line)
    return ("\n" + margin).join(lines)


def shared_length(one: tuple[str, ...], other: tuple[str, ...]) -> int:
    """How many of their outer headings two contexts have in common."""
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))
