"""Measuring, shortening and hashing text. Sizes are in bytes of UTF-8."""

import hashlib
from collections.abc import Sequence
from itertools import takewhile


def size(text: str) -> int:
    return len(text.encode())


def clip(text: str, limit: int, mark: str = "…") -> str:
    """Cut `text` to `limit` bytes, at a space if one is near, and end it with `mark`."""
    if size(text) <= limit:
        return text
    kept = text.encode()[: max(0, limit - size(mark))].decode(errors="ignore")
    space = kept.rfind(" ", max(1, len(kept) - 12))
    return (kept[:space] if space > 0 else kept).rstrip() + mark


def clip_middle(text: str, limit: int) -> str:
    if size(text) <= limit:
        return text
    return f"{clip(text, limit // 2)} {text.encode()[1 - limit // 2 :].decode(errors='ignore')}"


def one_line(text: str, limit: int) -> str:
    """Make a name from outside, such as a branch or a file, safe to put inside a line."""
    printable = "".join(c if c.isprintable() and c != "<" else " " for c in text[: 2 * limit])
    return clip(" ".join(printable.split()), limit)


def shared_length(one: Sequence[str], other: Sequence[str]) -> int:
    """How many letters or headings two sequences have in common at their start."""
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))


def counted(number: int, singular: str, plural: str = "") -> str:
    noun = singular if number == 1 else plural or singular + "s"
    return f"{number:,} {noun}"


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]
