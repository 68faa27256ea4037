"""Escape stored text, so that it can't be mistaken for the note's own lines."""

import re

from hotstate.text.invisible import visible

_CONTROLS = dict.fromkeys([*range(9), *range(11, 32), *range(0x7F, 0xA0), 0x2028, 0x2029], " ")
_OWN_LINE = (
    r"(?i)#+ *(?:project memory|ai memory|state|policies|preferences|decisions|lessons|facts"
    r"|problems)\b|not shown:|find:|save:|(?:format_version|authority|bundle_id|\w{1,20}_sha256) *="
)
_CLIENT_TAG = r"(?i)<(?=/?(?:system|hook_|developer|user_instructions|environment_context)|\|)"


def quote(text: str, margin: str) -> str:
    """Every line but the first is indented by `margin`; none can be a heading."""
    text = visible(text)
    if not text.isprintable():
        text = text.translate(_CONTROLS)
    if "<" in text:
        text = re.sub(_CLIENT_TAG, r"<\\", text)
    if "\n" not in text:
        return "\\" + text if text.startswith("#") else text
    from hotstate.markdown.syntax import FENCE  # slow to import, and a cue is mostly one line

    lines = []
    in_fence = False
    for line in filter(str.strip, text.split("\n")):
        words = line.strip()
        in_fence ^= bool(FENCE.match(line))
        is_heading = words.startswith("#") or not words.strip("=") or not words.strip("-")
        if (is_heading and not in_fence) or re.match(_OWN_LINE, words):
            line = line[: len(line) - len(line.lstrip())] + "\\" + words
        lines.append(line)
    return ("\n" + margin).join(lines)
