"""The note that a chat really got. The memory may have changed before its first prompt."""

import json
import os
import re

from hotstate.fs.files import Folder, UnreadableFile
from hotstate.hooks.event import Event
from hotstate.note.frame import TITLE

_SEARCHED_BYTES = 1 << 20


def first_note(event: Event) -> str:
    """From the start of the chat's transcript. "" if the client has not written it there."""
    folder, name = os.path.split(event.field("transcript_path"))
    try:
        data = Folder(os.path.realpath(folder)).read_part(name, 0, _SEARCHED_BYTES)
    except (OSError, UnreadableFile, ValueError):
        return ""
    if TITLE.encode() not in data:
        return ""
    found = re.search(rb'(?<!\\)"%s(?:[^"\\]|\\.)*"' % re.escape(TITLE.encode()), data)
    try:
        return str(json.loads(found[0])) if found else ""
    except ValueError:
        return ""
