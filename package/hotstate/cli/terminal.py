"""Text to and from the user: UTF-8 on every pipe, colour only on a terminal."""

import os
import re
import sys

from hotstate.fs.files import write_line
from hotstate.json_types import TYPE_CHECKING
from hotstate.text.invisible import visible

if TYPE_CHECKING:
    from typing import TextIO

_CONTROLS = dict.fromkeys([*range(9), *range(11, 32), *range(0x7F, 0xA0)], "\ufffd")
_COLOURS = {32: "PASS|ok|Healthy", 33: "STALE|DEGRADED|[Ww]arning", 31: "UNVERIFIED|FAIL"}


def write(text: str, stream: "TextIO") -> None:
    """Stored text may hold escape sequences, which must not reach a terminal."""
    text = visible(text).translate(_CONTROLS)
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    if stream.isatty() and not plain and (os.name != "nt" or "WT_SESSION" in os.environ):
        for colour, words in _COLOURS.items():
            text = re.sub(rf"(?m)^(?:{words})\b", f"\x1b[{colour}m\\g<0>\x1b[0m", text)
    write_line(text.encode(errors="replace"), stream.buffer)


def show_progress(line: str) -> None:
    """Each line takes the place of the one before."""
    if sys.stderr.isatty():
        print(line.ljust(40), end="\r", file=sys.stderr, flush=True)
