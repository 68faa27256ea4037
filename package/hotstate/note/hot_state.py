"""The note's body, and `runtime/HOT_STATE.md`, whose header says what it was compiled from."""

import hashlib
import json

from hotstate.bundle.anchors import Anchors
from hotstate.bundle.snapshot import Snapshot
from hotstate.fs.files import UnreadableFile, normalize_line_ends
from hotstate.layout import HOT_STATE, NOTE_CHECKS
from hotstate.text.dates import today
from hotstate.text.strings import short_hash, size

OK, PROBLEMS, OVERFLOW = "OK", "PROBLEMS", "OVERFLOW"
NOTE_BYTES = 4096
BODY_BYTES = NOTE_BYTES - 896  # the rest is for the frame, or for the header of HOT_STATE.md
STATE_BYTES = NOTE_BYTES // 3 - 210  # with its heading and lead-in, the state gets a third
_TITLE = "# AI MEMORY HOT STATE (compiled: edit the memory files, not this one)"
_STATE_HEADING = "## State\n"


class Body:
    """The part of the note that depends only on the memory, its anchors and the date."""

    has_more = False  # something is left out that `search` can find
    status = OK  # or PROBLEMS, or OVERFLOW
    next_expiry = ""  # the date on which it becomes stale
    checks = "{}"  # `Anchors.checked` as JSON, when it was compiled

    def __init__(self, problems: str, state: str, entries: str, variant: str, room: int) -> None:
        """The three parts are kept apart, so that the frame can put its own lines between them."""
        self.problems, self.state, self.entries = problems, state, entries
        self.variant = variant  # `Frame.variant` of the chat that it was compiled for
        self.room = room  # the bytes that it was packed into


class HotStateFile:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self.unreadable = snapshot, False
        try:
            self.data = snapshot.context.bundle.read(HOT_STATE)
        except UnreadableFile:
            self.data, self.unreadable = None, True
        text = normalize_line_ends((self.data or b"")[: 8 * NOTE_BYTES]).decode(errors="replace")
        self._header, _, self._body = text.partition("\n\n")
        self.fields = dict(line.partition(" = ")[::2] for line in self._header.split("\n")[1:])

    @property
    def hand_written(self) -> bool:
        """Whether it holds anything that we did not compile, and that a rebuild would lose."""
        header = self._header.rpartition("\nBODY_SHA256 = ")[0]
        return bool(self.data) and self._header != _with_checksum(header, self._body)

    def valid_body(self) -> Body | None:
        """The stored body, if compiling the memory now would give the same."""
        *numbers, variant = self.fields.get("BODY_LAYOUT", "").split(" ")
        is_known_layout = len(numbers) == 4 and all(map(str.isdecimal, numbers))
        if not is_known_layout or self.verdict()[0] not in ("PASS", "DEGRADED"):
            return None
        problems_length, state_length, has_more, room = map(int, numbers)
        problems, rest = self._body[:problems_length], self._body[problems_length:]
        if state_length:
            rest = rest[len(_STATE_HEADING) :]
        body = Body(problems, rest[:state_length], rest[state_length:], variant, room)
        body.has_more, body.status = bool(has_more), self.fields.get("MEMORY_STATUS", "")
        return body if size(problems + rest) <= room else None

    def has_current_flags(self) -> bool:
        """Whether checking the anchors again gives what it gave when the body was compiled."""
        context = self._snapshot.context
        stored = context.bundle.read_if_possible(NOTE_CHECKS).decode(errors="replace")
        if short_hash(stored) != self.fields.get("CHECKS"):
            return False
        anchors = Anchors(context)
        return all(anchors.check(row) == reasons for row, reasons in json.loads(stored).items())

    def verdict(self) -> tuple[str, str]:
        """The status and its code."""
        if self.data is None:
            return "UNVERIFIED", "HOT_STATE_UNREADABLE" if self.unreadable else "HOT_STATE_MISSING"
        if self.hand_written:
            return "UNVERIFIED", "BODY_HASH_MISMATCH"
        if self.fields.get("SOURCES_SHA256") != self._snapshot.digest():
            return "STALE", "SOURCE_HASH_MISMATCH"
        expiry = self.fields.get("NEXT_EXPIRY", "NONE")
        if expiry != "NONE" and expiry <= today():
            return "STALE", "ENTRY_EXPIRED"
        if len(self.data) > NOTE_BYTES:
            return "DEGRADED", "HOT_STATE_TARGET_LIMIT"
        code = self.fields.get("MEMORY_STATUS", "")
        return ("PASS" if code == "OK" else "DEGRADED"), code


def compose(snapshot: Snapshot, body: Body) -> bytes:
    fields = {
        "SOURCES_SHA256": snapshot.digest(),
        "NEXT_EXPIRY": body.next_expiry or "NONE",
        "CHECKS": short_hash(body.checks),
        "MEMORY_STATUS": body.status,
        "BODY_LAYOUT": f"{len(body.problems)} {len(body.state)} {body.has_more:d} "
        f"{body.room} {body.variant}",
    }
    header = "\n".join([_TITLE, *(f"{key} = {value}" for key, value in fields.items())])
    state = _STATE_HEADING + body.state if body.state else ""
    text = body.problems + state + body.entries
    return f"{_with_checksum(header, text)}\n\n{text}".encode()


def _with_checksum(header: str, body: str) -> str:
    # The hash covers the header too, or an edited expiry date would go unseen.
    return f"{header}\nBODY_SHA256 = {hashlib.sha256((header + body).encode()).hexdigest()}"
