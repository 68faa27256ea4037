"""One record of a transcript, parsed. A record of an unexpected shape never raises."""

import contextlib
import json
from dataclasses import dataclass, field, replace
from datetime import datetime

from hotstate.clients.transcript import MALFORMED, Speech, Step, Transcript


@dataclass
class Record:
    time: float = 0.0  # 0 if it is unknown
    speech: Speech | None = None  # None if the record can't be understood
    steps: list[Step] = field(default_factory=list)


def read_record(transcript: Transcript, line: bytes) -> Record:
    record = Record()
    with contextlib.suppress(*MALFORMED):
        data = json.loads(line)
        with contextlib.suppress(*MALFORMED, OverflowError, OSError):
            record.time = datetime.fromisoformat(data["timestamp"]).timestamp()
        speech = transcript.speech(data)
        if speech is not None:
            record.speech = [(speaker, _encodable(text)) for speaker, text in speech]
        record.steps = [
            replace(step, text=_encodable(step.text)) for step in transcript.steps(data)
        ]
    return record


def local_time(seconds: float) -> str:
    try:
        return f"{datetime.fromtimestamp(seconds):%Y-%m-%d %H:%M}" if seconds else ""
    except (ValueError, OverflowError, OSError):
        return ""


def _encodable(text: str) -> str:
    """JSON can hold half of a surrogate pair, which UTF-8 can't."""
    return text if text.isascii() else text.encode(errors="replace").decode()
