"""The body of the note: the part that depends only on the memory, its anchors and the date."""

OK, PROBLEMS, OVERFLOW = "OK", "PROBLEMS", "OVERFLOW"
NOTE_BYTES = 4096
BODY_BYTES = NOTE_BYTES - 896  # the rest is for the frame, or for the header of HOT_STATE.md
STATE_BYTES = NOTE_BYTES // 3 - 210  # with its heading and lead-in, the state gets a third


class Body:
    """The three parts are kept apart, so that the frame can put its own lines between them."""

    def __init__(
        self,
        problems: str,
        state: str,
        entries: str,
        *,
        has_more: bool,
        variant: str,
        room: int,
        status: str,
        next_expiry: str,
    ) -> None:
        self.problems, self.state, self.entries = problems, state, entries
        self.has_more = has_more  # something is left out that `search` can find
        self.variant = variant  # `Frame.variant` of the chat that it was compiled for
        self.room = room  # the bytes that it was packed into
        self.status = status  # one of the constants above
        self.next_expiry = next_expiry  # the date on which it becomes stale, or ""
        self.checks = ""  # `Anchors.checked` as JSON, when it was compiled
