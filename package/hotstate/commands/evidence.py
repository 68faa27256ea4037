"""Find what was said in this project's chats but never saved."""

from dataclasses import asdict, dataclass

from hotstate.bundle.context import Context
from hotstate.chats.evidence import Evidence, search_chats
from hotstate.chats.reference import QUOTED
from hotstate.commands.common.result import Result
from hotstate.commands.common.validation import check_query
from hotstate.json_types import JsonObject
from hotstate.text.strings import counted


@dataclass(frozen=True)
class Quotes(Result):
    found: Evidence
    limit: int

    def to_json(self) -> JsonObject:
        return {
            "notice": QUOTED,
            "hits": [asdict(hit) for hit in self.found.hits[: self.limit]],
            "matches": len(self.found.hits),
            "chats": self.found.chats,
            "complete": self.found.complete,
            "skipped": dict(self.found.skipped),
        }

    def describe(self) -> str:
        found = self.found
        lines = [QUOTED, ""] if found.hits else []
        for hit in found.hits[: self.limit]:
            lines.append(f"{hit.date}  {hit.speaker}, in {hit.client} chat {hit.chat}")
            lines += [f"> {hit.excerpt}", f"ref: {hit.ref}", ""]
        hits, chats = counted(len(found.hits), "hit"), counted(found.chats, "chat")
        lines.append(f"{hits} in {chats} of this project.")
        if not found.complete:
            lines.append("Stopped there, with more to read. Add a word to narrow the search.")
        if found.skipped:
            skipped = ", ".join(f"{what}: {count:,}" for what, count in found.skipped.items())
            lines.append(f"Not searched ({skipped}).")
        if found.hits:
            lines.append("To keep one: remember KIND TEXT --evidence REF")
        return "\n".join(lines)


def run(context: Context, query: str, limit: int = 10) -> Quotes:
    check_query(query, limit)
    return Quotes(search_chats(context, query.encode(errors="replace").decode()), limit)
