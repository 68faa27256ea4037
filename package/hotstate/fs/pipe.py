"""Writing to a stream whose reader may have gone."""

import errno
import os

from hotstate.json_types import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import BinaryIO


def write_line(line: bytes, stream: "BinaryIO") -> None:
    """Write and flush one line. A closed pipe raises BrokenPipeError on every system."""
    try:
        stream.write(line + b"\n")
        stream.flush()
    except OSError as error:
        if os.name == "nt" and error.errno == errno.EINVAL:  # how Windows reports a closed pipe
            raise BrokenPipeError from error
        raise
