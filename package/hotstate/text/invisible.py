"""Remove characters that a model reads but a person who reviews the file can't see."""

import re

# Formatting marks, bidi controls, fillers, joiners, variation selectors and tag characters.
_INVISIBLE = (
    "[\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    "\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb\U0001d173-\U0001d17a\U000e0000-\U000e0fff]+"
)
_ASCII = bytes(range(128))
# After a letter or an emoji: one variation selector, one joiner, or both.
_PART_OF_A_LETTER = "[\ufe00-\ufe0f\u180b-\u180f\U000e0100-\U000e01ef]?[\u200c\u200d]?"
_BLACK_FLAG, _KEYCAP = "\U0001f3f4", "\u20e3"
_REGIONAL_FLAGS = [
    "".join(chr(0xE0000 + ord(letter)) for letter in region + "\x7f")
    for region in ("gbeng", "gbsct", "gbwls")
]


def visible(text: str) -> str:
    """The joiners and selectors that emoji and Indic or Persian text need are kept."""
    if "\x1b" in text:  # a terminal's colour codes, as in pasted output
        text = re.sub(r"\x1b\[[0-9;]{0,20}m", "", text)
    if text.isascii():
        return text
    others = text.encode(errors="replace").translate(None, _ASCII).decode()
    if not re.search(_INVISIBLE, others):  # much quicker than to search the whole text
        return text
    return re.sub(_INVISIBLE, _needed_part, text)


def _needed_part(run: re.Match[str]) -> str:
    before = run.string[max(0, run.start() - 1) : run.start()]
    if before == _BLACK_FLAG and run[0] in _REGIONAL_FLAGS:
        return run[0]
    if before.isascii() and not run.string.startswith(_KEYCAP, run.end()):
        return ""
    needed = re.match(_PART_OF_A_LETTER, run[0])
    return needed[0] if needed else ""
