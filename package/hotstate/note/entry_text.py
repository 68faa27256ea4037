"""One entry as the model gets it, with its headings, date and marks."""

import re

from hotstate.entry import Entry
from hotstate.fields import FIELDS
from hotstate.text.dates import today
from hotstate.text.invisible import visible
from hotstate.text.strings import one_line

_CONTROLS = dict.fromkeys([*range(9), *range(11, 32), *range(0x7F, 0xA0), 0x2028, 0x2029], " ")
_OWN_LINE = (
    r"#+ *(?:Project memory|AI Memory|(?:State|Policies|Preferences|Decisions|Lessons|Facts"
    r"|Problems)(?: \(|$))|Not shown:|With their subjects,|Find:|Save:|Task:"
    r"|\w{1,20}_SHA256 *="
)
_HEADING = r"#{1,6}(?:\s|$)"
CHECK_ADVICE = "Check it, then `edit ID --text NEW`, or `edit ID --confirm` if it still holds."
_CLIENT_TAG = r"(?i)<(?=/?(?:system|hook_|developer|user_instructions|environment_context)|\|)"


def flags_of(entry: Entry, is_listing: bool = False, with_outdated: bool = True) -> list[str]:
    """What a reader must know besides the text. A listing also has what only its owner needs."""
    flags = [entry.withheld_reason] if is_listing and entry.withheld_reason else []
    flags += [entry.owner] if is_listing and entry.owner else []
    flags += conditions_of(entry)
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


def conditions_of(entry: Entry) -> list[str]:
    return _labels(entry, listed_only=False)


def _labels(entry: Entry, listed_only: bool) -> list[str]:
    """They are never shortened: half of a condition has another meaning."""
    return [
        field.label.format(quote(entry.masked(", ".join(values)), "  "))
        for key, field in FIELDS.items()
        if field.label and field.listed_only == listed_only and (values := entry.values(key))
    ]


def with_marks(text: str, flags: list[str], margin: str) -> str:
    """On the line of a closing fence they would keep it open."""
    if not flags:
        return text
    gap = f"\n{margin}" if text.endswith(("```", "~~~")) else " "
    return f"{text}{gap}({'; '.join(flags)})"


def quoted_text(entry: Entry, margin: str) -> str:
    """The entry's whole text. That of a record is a list, and is quoted already."""
    if entry.member_ids:
        return entry.text.replace("\n", f"\n{margin}")
    return quote(f"{entry.number} {entry.text}".lstrip(), margin)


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
