"""The words of an entry that a tool call can match."""

from hotstate.entry import Entry
from hotstate.text.names import code_spans, identifiers_in, is_path, words_in


def own_text(entry: Entry) -> str:
    """Of the headings, only the title of a lesson or a record is about that entry alone."""
    has_title = entry.context and (entry.kind == "lesson" or entry.member_ids)
    return f"{entry.context[-1]}: {entry.text}" if has_title else entry.text


def may_be_cued(entry: Entry) -> bool:
    text = own_text(entry)
    has_name = code_spans(text) or identifiers_in(text) or any(map(is_path, words_in(text)))
    return bool(has_name or entry.paths or entry.meta.keys() & {"when", "before", "watch"})
