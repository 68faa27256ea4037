"""The prompt hook: entries that are relevant to a prompt and that the chat does not have yet."""

from hotstate.cues.call import read_prompt
from hotstate.cues.match import asked_for
from hotstate.entry import Offer
from hotstate.hooks.delivery import deliver
from hotstate.hooks.event import Event, Reply
from hotstate.search.prompt import relevant_to
from hotstate.text.client_text import typed_part

MOST_RECALLED = 3


def add_relevant_entries(event: Event) -> Reply | None:
    prompt = typed_part(event.field("prompt"))
    if not event.context.chat or event.subagent or not prompt:
        return None
    call = read_prompt(prompt, event.context.workspace, event.context.cwd)
    index = event.deliverable.index
    guessed, asked = relevant_to(prompt, index.entries()), asked_for(call, index)
    best_first = sorted(asked, key=lambda entry: (entry not in guessed, -asked[entry]))
    offers = [Offer(entry, is_asked_for=True) for entry in best_first]
    offers += [Offer(entry) for entry in guessed if entry not in asked]
    return deliver(event, offers, MOST_RECALLED)
