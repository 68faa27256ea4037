"""Sizes, in bytes of UTF-8."""

NOTE_BYTES = 4096
FRAME_BYTES = 680  # kept free for the frame at injection, and for the header in the file
BODY_BYTES = NOTE_BYTES - FRAME_BYTES
STATE_BYTES = NOTE_BYTES // 3 - 200  # its heading and lead-in, from the frame, take the rest


def size(text: str) -> int:
    return len(text.encode())


def clip(text: str, limit: int, mark: str = "…") -> str:
    """`text` whole if it fits, else cut at a character, or a word if one is near, and marked."""
    if size(text) <= limit:
        return text
    kept = text.encode()[: max(0, limit - size(mark))].decode(errors="ignore")
    space = kept.rfind(" ", max(1, len(kept) - 12))
    return (kept[:space] if space > 0 else kept).rstrip() + mark


def one_line(text: str, limit: int) -> str:
    """A name from outside, such as a branch or a file, made safe to stand inside a line."""
    printable = "".join(c if c.isprintable() and c != "<" else " " for c in text[: 2 * limit])
    return clip(" ".join(printable.split()), limit)
