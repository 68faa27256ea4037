"""The note's size limits, in bytes of UTF-8."""

NOTE_BYTES = 4096
BODY_BYTES = NOTE_BYTES - 896  # the rest is for the frame, or for the header of HOT_STATE.md
STATE_BYTES = NOTE_BYTES // 3 - 210  # with its heading and lead-in, the state gets a third
