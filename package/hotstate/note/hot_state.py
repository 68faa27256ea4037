"""`runtime/HOT_STATE.md`: a body under a header that says what it was compiled from."""

import hashlib

from hotstate.bundle.layout import DEFAULT_WORKSTREAM, HOT_STATE, state_file
from hotstate.bundle.sources import Sources
from hotstate.bundle.watch import normalised
from hotstate.fs.files import Unreadable
from hotstate.note.budget import NOTE_BYTES

# The validator of Codex-Auxiliary-Memory 0.2 wants these, and SOURCE_CURRENT_SHA256.
_FIXED = {
    "FORMAT_VERSION": "1",
    "AUTHORITY": "DERIVED_NON_CANONICAL",
    "BUNDLE_ID": "AI_SUPPLEMENTARY_MEMORY_BUNDLE",
}
_FIXED_CODES = ("FORMAT_VERSION", "AUTHORITY_INVALID", "BUNDLE_ID_INVALID")
_TITLE = "# AI MEMORY HOT STATE (compiled: edit the memory files, not this one)"


class HotFile:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self.unreadable = False
        try:
            self.data = sources.place.bundle.read(HOT_STATE)
        except Unreadable:
            self.data, self.unreadable = None, True
        text = normalised((self.data or b"")[: 8 * NOTE_BYTES]).decode(errors="replace")
        self._header, _, self.body = text.partition("\n\n")
        self.fields = dict(line.partition(" = ")[::2] for line in self._header.split("\n")[1:])

    @property
    def hand_written(self) -> bool:
        """Whether it holds anything that we did not compile, and that a rebuild would lose."""
        sealed = self._header.rpartition("\nBODY_SHA256 = ")[0]
        return bool(self.data) and self._header != _sealed(sealed, self.body)

    def verdict(self, today: str) -> tuple[str, str]:
        """The status and code, in the order and the words of 0.2 as far as it goes."""
        if self.data is None:
            return "UNVERIFIED", "HOT_STATE_UNREADABLE" if self.unreadable else "HOT_STATE_MISSING"
        if len(self.data) > 4 * NOTE_BYTES:
            return "UNVERIFIED", "HOT_STATE_HARD_LIMIT"
        if self.data.decode(errors="replace").encode() != self.data:
            return "UNVERIFIED", "HOT_STATE_ENCODING"
        if self.hand_written:
            return "UNVERIFIED", self._what_was_edited()
        if self.fields.get("SOURCES_SHA256") != self._sources.digest():
            return "STALE", "SOURCE_HASH_MISMATCH"
        if "0" < self.fields.get("NEXT_EXPIRY", "") <= today:
            return "STALE", "ENTRY_EXPIRED"
        if len(self.data) > NOTE_BYTES:
            return "DEGRADED", "HOT_STATE_TARGET_LIMIT"
        code = self.fields.get("MEMORY_STATUS", "")
        return ("PASS" if code == "OK" else "DEGRADED"), code

    def _what_was_edited(self) -> str:
        lines = f"{self._header}\n{self.body}".split("\n")
        for (key, value), code in zip(_FIXED.items(), _FIXED_CODES, strict=True):
            if f"{key} = {value}" not in lines:
                return code
        return "BODY_HASH_MISMATCH"


def compose(sources: Sources, body: str, code: str, next_expiry: str) -> bytes:
    fields = {
        **_FIXED,
        "SOURCE_CURRENT_SHA256": current_state_hash(sources),
        "SOURCES_SHA256": sources.digest(),
        "NEXT_EXPIRY": next_expiry or "NONE",
        "MEMORY_STATUS": code,
    }
    header = "\n".join([_TITLE, *(f"{key} = {value}" for key, value in fields.items())])
    return f"{_sealed(header, body)}\n\n{body}".encode()


def current_state_hash(sources: Sources) -> str:
    raw = sources.files.get(state_file(DEFAULT_WORKSTREAM), b"")
    return hashlib.sha256(raw).hexdigest().upper()


def _sealed(header: str, body: str) -> str:
    # The hash covers the header too, or an edited expiry date would go unseen.
    return f"{header}\nBODY_SHA256 = {hashlib.sha256((header + body).encode()).hexdigest()}"
