"""Join the pasted or imported entries of one section into a record, which arrives as a whole.

Only the structure of the text decides, never the words of a heading, so it holds in any language.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import groupby

from hotstate.entry import DUPLICATE, Entry
from hotstate.fields import FIELDS, LIST
from hotstate.note.entry_text import flags_of, quote, with_marks
from hotstate.text.strings import shared_length, size

_SMALL_BYTES = 900  # a section of this size is never taken apart, unless it holds several records
_MOST_PARTS = 9  # a record has no more subsections or items than this
_TITLE_WORDS = 4  # a heading of this length says something itself, unlike "Context"
_TITLE_BYTES = 30  # the same, in a script without spaces
_JOINED_FIELDS = [key for key, field in FIELDS.items() if field.form == LIST and key != "path"]


def records_in(entries: list[Entry], on: str) -> list[Entry]:
    """What may be shown on that date, in order. An entry that a command saved stands alone."""
    found = []
    for source, run in groupby(entries, key=_source_of):
        if source is None:
            found += [entry for entry in run if entry.may_be_shown(on)]
            continue
        for members in _split(list(run), 0):
            if any(member.may_be_shown(on) for member in members):
                found.append(_joined([member for member in members if not member.expired(on)]))
    return found


def records_by_member(records: list[Entry]) -> dict[Entry, Entry]:
    """The record that each entry was joined into. An entry that stands alone is not a key."""
    return {member: record for record in records for member in record.members}


def _source_of(entry: Entry) -> tuple[str, ...] | None:
    """Equal for neighbouring entries of one document."""
    if not (entry.context or entry.number or entry.gives_context):
        return None
    if entry.added and not entry.is_imported and "order" not in entry.meta:
        return None
    file = "" if entry.is_published else entry.file
    return entry.kind, file, entry.value("path"), entry.meta["source"] if entry.is_imported else ""


def _heading_at(entry: Entry, depth: int) -> str:
    """The title of its subsection at that depth, or "" if it has none. A lead-in is no heading."""
    return entry.context[depth] if depth < len(entry.context) - entry.lead_ins else ""


def _split(section: list[Entry], depth: int) -> Iterator[list[Entry]]:
    """The entries of `section` have their first `depth` headings in common."""
    parts = [(title, list(run)) for title, run in groupby(section, lambda e: _heading_at(e, depth))]
    titles = [title for title, _ in parts if title]
    if depth and titles and _is_one_record(section, titles):
        yield section
        return
    for title, part in parts:
        if title:
            yield from _split(part, depth + 1)
        elif depth and not _is_long_list(part):
            yield part
        else:
            yield from _split_list(part, depth)


def _is_one_record(section: list[Entry], titles: list[str]) -> bool:
    """Whether the subsections are parts of one story, and not records of their own."""
    if len(titles) > _MOST_PARTS or len(set(titles)) < len(titles):
        return False
    if len(titles) > 1 and 2 * sum(map(_is_a_title_of_its_own, titles)) > len(titles):
        return False
    if _bytes_of(section) <= _SMALL_BYTES:
        return True
    first = section[0]
    is_story = first.kind == "lesson" and (first.is_imported or _has_prose(section))
    return (first.kind == "decision" or is_story) and not _has_parallel_parts(section)


def _has_prose(entries: list[Entry]) -> bool:
    return any(entry.is_paragraph and not entry.gives_context for entry in entries)


def _is_a_title_of_its_own(title: str) -> bool:
    title = title.lstrip("0123456789.) ")  # the parts of a record may be numbered
    is_long = len(title.split()) >= _TITLE_WORDS if " " in title else size(title) > _TITLE_BYTES
    return is_long or any(map(str.isdigit, title))


def _has_parallel_parts(section: list[Entry]) -> bool:
    """Whether the subsections have the same parts, as the records of one log do."""
    shared = len(_shared_context(section))
    paths = {entry.context[shared : shared + 2] for entry in section}
    parents = {path[:1] for path in paths}
    inner = [path[1] for path in paths if len(path) > 1]
    return len(parents) > 1 and max(map(inner.count, inner), default=0) > len(parents) / 2


def _split_list(entries: list[Entry], depth: int) -> Iterator[list[Entry]]:
    """Items stand alone. Steps stay together, and so does a short list under a lead-in."""

    def group_of(entry: Entry) -> tuple[str, ...] | bool:
        return (entry.stands_for or entry.context)[depth : depth + 1] or bool(entry.number)

    for group, run in groupby(entries, group_of):
        items = list(run)
        if group and (any(item.number for item in items) or not _is_long_list(items)):
            yield items
        else:  # the lead-in is in the context of each item
            yield from ([item] for item in items if item.meta or not item.stands_for)


def _is_long_list(entries: list[Entry]) -> bool:
    items = [entry for entry in entries if not entry.is_paragraph]
    is_long = len(items) > _MOST_PARTS and _bytes_of(entries) > _SMALL_BYTES
    return is_long and not _has_prose(entries)


def _bytes_of(entries: list[Entry]) -> int:
    return sum(size(entry.text) for entry in entries)


def _shared_context(members: list[Entry]) -> tuple[str, ...]:
    contexts = (member.context for member in members)
    return reduce(lambda one, other: one[: shared_length(one, other)], contexts)


def _joined(members: list[Entry]) -> Entry:
    first = members[0]
    if len(members) == 1:
        return first
    shown = [member for member in members if member.withheld_reason in ("", DUPLICATE)]
    record = Entry(first.kind, "", first.id, first.added, _joined_fields(shown))
    record.set_context(_shared_context(members))
    record.start, record.scope, record.stored_in = first.start, first.scope, first.stored_in
    record.check_anchors, record.members = first.check_anchors, members
    record.member_ids = tuple(member.id for member in members)
    record.anchor_keys = tuple(member.anchor_key for member in shown)
    record.changed = tuple(dict.fromkeys(name for member in shown for name in member.changed))
    record.text = _text_of(record, members)
    return record


def _joined_fields(members: list[Entry]) -> dict[str, str]:
    """A sign or a pin of any member is the record's. Other fields count if all have them."""
    first = members[0].meta
    meta = {key: first[key] for key in first if all(m.meta.get(key) == first[key] for m in members)}
    for key in _JOINED_FIELDS:
        if values := [value for m in members if key in m.meta for value in m.values(key)]:
            meta[key] = "|".join(dict.fromkeys(values))
    if any(member.pinned for member in members):
        meta["pin"] = "true"
    if updated := max(member.meta.get("updated", "") for member in members):
        meta["updated"] = updated
    return meta


def _text_of(record: Entry, members: list[Entry]) -> str:
    """The members in file order, as a nested list that is already quoted for the model."""
    lines = []
    said_once = flags_of(record, with_outdated=False)
    above = record.context
    for member, following in zip(members, [*members[1:], None], strict=True):
        margin = "  " * (len(member.context) - len(record.context))
        if member.withheld_reason not in ("", DUPLICATE):  # its heading may hold the secret
            lines.append(f"{margin}- [withheld: {member.withheld_reason}]")
            continue
        for depth in range(shared_length(member.context, above), len(member.context)):
            indent = "  " * (depth - len(record.context))
            lines.append(f"{indent}- {quote(member.context[depth], '')}:")
        above = member.context
        flags = [flag for flag in flags_of(member, with_outdated=False) if flag not in said_once]
        is_lead_in = following and following.context[:-1] == above and member.gives_context
        if following and is_lead_in and following.lead_ins > member.lead_ins:
            if member.stands_for and not flags:
                continue  # it is written as the context of the next one
            above = following.context
        if flags or member.stands_for != record.context or not record.context:
            text = quote(f"{member.number} {member.text}".lstrip(), f"{margin}  ")
            lines.append(f"{margin}- {with_marks(text, flags, f'{margin}  ')}")
    return "\n".join(lines)
