"""The body of the note: the part that depends only on the memory and the date."""

OK, PROBLEMS, OVERFLOW = "OK", "PROBLEMS", "OVERFLOW"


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
