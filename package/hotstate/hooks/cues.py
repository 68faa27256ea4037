"""After a tool call: the rules for the files that it touched, and entries that name what it did."""

import re
from itertools import groupby

from hotstate.clients.running_chat import running_chat_of
from hotstate.cues.call import read_call
from hotstate.cues.index import EntryIndex
from hotstate.cues.match import cues_for
from hotstate.cues.scope import scoped_to
from hotstate.event_table import FAILURE_EVENT
from hotstate.hooks.delivery import Delivery
from hotstate.hooks.event import Event, Reply
from hotstate.hooks.index_cache import delivery_key
from hotstate.markdown.entry import Entry
from hotstate.note.entry_text import render_entry
from hotstate.text.strings import size

_ROOM_FOR_CUES = 300  # with less than this left after the rules, no cue is added
_MOST_IN_A_GROUP = 40
_MORE = "More rules for these files follow with your next tool call."


def add_cues(event: Event) -> Reply | None:
    context = event.context
    if not context.chat:
        return None
    call = read_call(event.payload, context.workspace, context.cwd, _succeeded(event))
    memory = event.deliverable()
    with event.chat_record() as record:
        delivery = Delivery(context, record, memory)
        for entry in _just_saved(event, memory.index):
            delivery.count_as_sent(entry)
        rules = scoped_to(call, memory.index)
        if pending := record.words("pending"):
            rules += [entry for entry in memory.index.scoped() if delivery_key(entry) in pending]
        left = _add_rules(
            delivery, [rule for rule in dict.fromkeys(rules) if delivery.is_new(rule)]
        )
        record.values["pending"] = [delivery_key(rule) for rule in left]
        if not left and delivery.room >= _ROOM_FOR_CUES:
            delivery.add_offers(cues_for(call, memory.index, delivery.is_wanted))
    if not delivery.text():
        return None
    return Reply(f"{delivery.text()}\n{_MORE}" if left else delivery.text())


def _add_rules(delivery: Delivery, rules: list[Entry]) -> list[Entry]:
    """Add as many as fit, each as whole as one delivery allows. Returns the rest."""
    longest = delivery.room - size(_MORE) - 1
    left: list[Entry] = []
    for _, run in groupby(rules, key=lambda rule: (rule.kind, rule.date, rule.value("path"))):
        group = list(run)
        count = 0 if left else min(len(group), _MOST_IN_A_GROUP)
        while count and size(text := _render(group[:count], longest)) > (
            delivery.room - size(_MORE) - 1
        ):
            count -= 1
        if count:
            delivery.add(group[:count], text)
        left += group[count:]
    return left


def _render(rules: list[Entry], limit: int) -> str:
    if len(rules) == 1:
        return render_entry(rules[0], limit)
    from hotstate.hooks.group import render_group

    return render_group(rules[0], rules, [])


def _just_saved(event: Event, index: EntryIndex) -> list[Entry]:
    """The chat has these from the reply of our own command. A rule still comes with its files."""
    reply = str(event.payload.get("tool_response"))
    ids = re.findall(r"Saved [a-z]+ ([0-9a-f]{8}): ", reply)[:20] if "Saved " in reply else []
    return [e for own in ids for e in index.holding(own) if e.id == own and not e.paths]


def _succeeded(event: Event) -> bool:
    """False if the call failed, and also if that is unknown."""
    if event.name == FAILURE_EVENT or event.context.client is None:
        return False
    return running_chat_of(event.context.client).call_succeeded(event.payload)
