"""What a chat needs to take over from another: `content.py` chooses it, `render.py` words it."""

from collections import Counter
from dataclasses import asdict, dataclass

from hotstate.bundle.context import Context
from hotstate.chats.choice import choose_chat
from hotstate.chats.project import project_chats
from hotstate.commands.common.result import Result
from hotstate.commands.recap.content import Content, gather
from hotstate.commands.recap.render import NOTICE, fit, render
from hotstate.errors import UsageError
from hotstate.json_types import JsonObject


@dataclass(frozen=True)
class Recap(Result):
    content: Content

    def to_json(self) -> JsonObject:
        return {"notice": NOTICE, **asdict(self.content)}

    def describe(self) -> str:
        return render(self.content)


def run(context: Context, chat: str = "", until: int = 0) -> Recap:
    context.check_may_read_chats()
    if until < 0:
        raise UsageError("Give --until the number of a message, from 1.")
    skipped: Counter[str] = Counter()
    chats = [found for found in project_chats(context, skipped) if not found.origin.is_background]
    history = choose_chat(context, chats, chat, until)
    content = gather(context, history, chats)
    content.unreadable = skipped["unreadable files"]
    return Recap(fit(content))
