"""Several entries as one item of a delivery. What they share is said once."""

from functools import reduce

from hotstate.markdown.entry import Entry
from hotstate.note.entry_text import (
    cut_mark,
    flags_of,
    heading_of,
    label_of,
    quote,
    render_entry,
    shared_length,
    with_marks,
)
from hotstate.note.passage import Gap, Passage
from hotstate.text.strings import clip, one_line, size

_LONGEST_HEADING = 500
_MOST_TRIED = 60


def render_group(
    first: Entry, entries: list[Entry], gaps: list[Gap], remark: str = "", longest: int = 1 << 20
) -> str:
    """`first`, the reason for the delivery, lends its id. Each text is cut to `longest` bytes."""
    contexts = [*(entry.context for entry in entries), *(gap.context for gap in gaps)]
    shared = reduce(lambda one, other: one[: shared_length(one, other)], contexts)
    flags = {entry: flags_of(entry) for entry in entries}
    common = [flag for flag in flags[first] if all(flag in own for own in flags.values())]
    title = f" {heading_of(shared, _LONGEST_HEADING)}" if shared else ""
    lines = [f"{label_of(first)}:{title}{_in_brackets(common)}{remark}"]
    marks = {(gap.beside, gap.is_before): gap for gap in gaps}
    above = shared

    def add(context: tuple[str, ...], text: str) -> None:
        nonlocal above
        for depth in range(shared_length(context, above), len(context)):
            lines.append(f"{'  ' * (1 + depth - len(shared))}- {quote(context[depth], '')}:")
        margin, above = "  " * (1 + len(context) - len(shared)), context
        lines.append(f"{margin}- {text}".replace("\n", f"\n{margin}  "))

    for entry in entries:
        if gap := marks.get((entry, True)):
            add(gap.context, gap.text)
        own = [flag for flag in flags[entry] if flag not in common]
        own += [f"id {one_line(entry.id, 20)}"] if own and entry is not first else []
        is_in_a_label = entry.stands_for and any(
            other.context[: len(entry.stands_for)] == entry.stands_for for other in entries
        )
        if own or not is_in_a_label:
            text = clip(
                quote(f"{entry.number} {entry.text}".lstrip(), ""), longest, cut_mark(entry)
            )
            add(entry.context, with_marks(text, _in_brackets(own), ""))
        if gap := marks.get((entry, False)):
            add(gap.context, gap.text)
    return "\n".join(lines)


def render_in_passage(
    entry: Entry, passage: Passage, limit: int, remark: str
) -> tuple[str, list[Entry]]:
    """As much of the section as `limit` allows, and the entries that the text holds."""

    def render(chosen: list[Entry], longest: int = 1 << 20) -> str:
        in_order = sorted(chosen, key=lambda member: member.start)
        return render_group(entry, in_order, passage.gaps(chosen), remark, longest)

    if len(passage.entries) <= _MOST_TRIED and size(text := render(passage.entries)) <= limit:
        return text, passage.entries
    verdict = passage.rejections_of(entry) or passage.conclusions()
    chosen = list(dict.fromkeys([entry, *verdict[:1]]))
    sizes = (limit, limit // 2, limit // 3, limit // 5)
    longest = next((most for most in sizes if size(render(chosen, most)) <= limit), 0)
    if not longest:
        mark = f" {passage.gaps([entry])[-1].text}"
        return render_entry(entry, limit, remark + mark), [entry]
    # The neighbours in a long list of facts or rules are no part of what this one says.
    is_narrative = entry.kind in ("lesson", "decision") or entry.number or entry.lead_ins
    for run in (passage.conclusions(), *(passage.around(entry) if is_narrative else ())):
        for other in [member for member in run if member not in chosen][:_MOST_TRIED]:
            more = list(dict.fromkeys([*chosen, other, *passage.rejections_of(other)]))
            if size(render(more, longest)) > limit:
                break
            chosen = more
    return render(chosen, longest), chosen


def _in_brackets(flags: list[str]) -> str:
    return f" ({'; '.join(flags)})" if flags else ""
