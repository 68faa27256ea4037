"""Sizes, in bytes of UTF-8."""

NOTE_BYTES = 4096
FRAME_BYTES = 680  # kept free for the frame at injection, and for the header in the file
BODY_BYTES = NOTE_BYTES - FRAME_BYTES
STATE_BYTES = NOTE_BYTES // 3 - 200  # its heading and lead-in, from the frame, take the rest
