"""The lines of a large file, or those that hold a word, read in constant memory."""

import json
from collections import Counter
from collections.abc import Callable, Iterator

from hotstate.layout import MAX_MESSAGE_BYTES

_CHUNK = 1 << 18  # small enough to stay in the processor's cache


def needles_for(word: str) -> set[bytes]:
    """How `word` may stand in JSON, once ASCII letters are lowered."""
    return {
        json.dumps(form, ensure_ascii=escaped)[1:-1].encode().lower()
        for form in (word, word.lower(), word.upper(), word.title())
        for escaped in (False, True)
    }


def lines_of(path: str) -> Iterator[tuple[int, bytes]]:
    """Each line with its offset. A line over the limit comes in pieces, which are not JSON."""
    with open(path, "rb", buffering=_CHUNK) as file:
        offset = 0
        while line := file.readline(MAX_MESSAGE_BYTES):
            yield offset, line.removesuffix(b"\n")
            offset += len(line)


def contains(path: str, needle: bytes) -> bool:
    with open(path, "rb") as file:
        edge = b""
        while chunk := file.read(_CHUNK):
            if needle in chunk or needle in edge + chunk[: len(needle)]:
                return True
            edge = chunk[-len(needle) :]
    return False


def lines_with(
    path: str, needles: set[bytes], skipped: Counter[str], advance: Callable[[int], None]
) -> Iterator[tuple[int, bytes]]:
    """Each such line with its offset. Huge lines and a torn last one are counted in `skipped`."""
    with open(path, "rb") as file:
        offset = 0
        while chunk := file.read(_CHUNK):
            last_start = chunk.rfind(b"\n") + 1
            chunk += file.readline(MAX_MESSAGE_BYTES - (len(chunk) - last_start))
            if not chunk.endswith(b"\n"):
                last_start = chunk.rfind(b"\n") + 1
                if len(chunk) - last_start >= MAX_MESSAGE_BYTES:
                    skipped["huge lines"] += 1
                    chunk = chunk[:last_start]
                    while (rest := file.readline(_CHUNK)) and not rest.endswith(b"\n"):
                        pass
                elif not _is_json(chunk[last_start:]):
                    skipped["torn lines"] += 1
                    chunk = chunk[:last_start]
            for start, end in _spans(chunk.lower(), needles):
                yield offset + start, chunk[start:end]
            advance(file.tell() - offset)
            offset = file.tell()


def _spans(chunk: bytes, needles: set[bytes]) -> list[tuple[int, int]]:
    spans = set()
    for needle in needles:
        at = chunk.find(needle)
        while at >= 0:
            end = chunk.find(b"\n", at)
            end = len(chunk) if end < 0 else end
            spans.add((chunk.rfind(b"\n", 0, at) + 1, end))
            at = chunk.find(needle, end)
    return sorted(spans)


def _is_json(line: bytes) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return False
    return True
