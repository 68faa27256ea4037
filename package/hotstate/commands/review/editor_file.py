"""The text that `review --edit` opens, and what the owner's changes to it ask for."""

from dataclasses import dataclass

from hotstate.bundle.activity import Reach
from hotstate.commands.common.result import bracketed_flags, brief
from hotstate.commands.review.concerns import NEW
from hotstate.commands.review.items import Item
from hotstate.entry import Entry
from hotstate.errors import UserError

KEEP, SKIP, DROP, SHARE = "keep", "skip", "drop", "share"
_WORDS = {form: word for word in (KEEP, SKIP, DROP) for form in (word, word[0])} | {SHARE: SHARE}
_INDENT = "    "
_HELP = """\
# Change the word before an id, or correct the text after it. Then save and close.
#   keep  it is right: clear its flags (a past expiry too), and list it only after a change
#   skip  decide later (a deleted line does the same)
#   drop  move it to the archive
#   share keep it, and publish it to your team
# A corrected text is saved and kept. Further lines of an entry are indented.
# Closing without saving changes nothing, and `undo` reverses all of it.
"""


@dataclass(frozen=True)
class Choice:
    entry: Entry
    word: str
    text: str | None  # the corrected text


class ReviewFile:
    def __init__(self, items: list[Item]) -> None:
        self._items: dict[str, Item] = {}
        for item in items:
            name = label = "_".join(item.entry.id.split())
            while label in self._items:  # two versions in conflict have one id
                label = f"{name}/{len(self._items) + 1}"
            self._items[label] = item

    def render(self, reach: Reach) -> str:
        lines = [_HELP]
        for label, item in self._items.items():
            entry, (first, *rest) = item.entry, _text_of(item.entry).split("\n")
            kind = f"{entry.kind}, added by {item.author}" if item.author else entry.kind
            about = f"{kind}, {entry.date or 'undated'}, delivered to {reach.describe(entry.id)}"
            under = [f"under: {entry.masked(entry.heading)}"] if entry.heading else []
            # `share` publishes the source and the signs too, so they are shown whole.
            lines.append(f"# {' '.join((about + bracketed_flags(entry)).split())}")
            lines += [f"# {brief(remark, 400)}" for remark in (*under, *item.reasons)]
            lines.append(f"{SKIP if item.rank < NEW else KEEP} {label} {first}")
            lines += [*(_INDENT + line for line in rest), ""]
        return "\n".join(lines)

    def parse(self, text: str) -> list[Choice]:
        """Without the entries that are skipped."""
        words, texts, label = {}, {"": ""}, ""
        for number, line in enumerate(text.split("\n"), 1):
            word, name, first = [*line.split(None, 2), "", "", ""][:3]
            is_entry = word.lower() in _WORDS and name in self._items
            if not is_entry and (not line or line[0].isspace()):
                rest = line[len(_INDENT) :] if line.startswith(_INDENT) else line.lstrip()
                texts[label] += "\n" + rest
            elif is_entry and name not in words:
                label = name
                words[label], texts[label] = _WORDS[word.lower()], first
            elif not f"{line} ".startswith("# "):  # `#include` is a text that lacks its indent
                raise UserError(f"Line {number} {self._fault(word, name)}: {brief(line, 60)}")
        deleted = [item.entry for label, item in self._items.items() if label not in words]
        if _without_leftovers(texts[""], "", deleted):
            raise UserError("An indented line stands above the first entry")
        choices = []
        for label, word in words.items():
            entry = self._items[label].entry
            typed = _without_leftovers(texts[label], _text_of(entry), deleted)
            is_corrected = word != DROP and _shape(typed) not in ([], _shape(_text_of(entry)))
            if is_corrected:
                choices.append(Choice(entry, KEEP if word == SKIP else word, typed))
            elif word != SKIP:
                choices.append(Choice(entry, word, None))
        return choices

    def _fault(self, word: str, name: str) -> str:
        if word.lower() not in _WORDS:
            return "must start with keep, skip, drop or share, or be indented"
        return "names an entry a second time" if name in self._items else "has no id from this list"


def _shape(text: str) -> list[str]:
    """Indentation counts. Editors change the ends of lines by themselves."""
    return [line.rstrip() for line in text.strip().splitlines()]


def _text_of(entry: Entry) -> str:
    return entry.masked(entry.text)


def _without_leftovers(typed: str, original: str, deleted: list[Entry]) -> str:
    """If only the first line of an entry was deleted, the rest of it follows the entry above."""
    lines, own = typed.rstrip().split("\n"), original.split("\n")
    for entry in reversed(deleted):
        rest = [line.strip() for line in _text_of(entry).split("\n")[1:] if line.strip()]
        filled = [at for at, line in enumerate(lines) if line.strip()][-len(rest) :]
        is_there = rest and [lines[at].strip() for at in filled] == rest
        if is_there and (len(lines) > len(own) or not original):
            lines = "\n".join(lines[: filled[0]]).rstrip().split("\n")
    return "\n".join(lines).strip()
