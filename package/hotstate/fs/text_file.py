"""Bytes to text, for files as editors and shells save them."""

import codecs
import re

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
UNDECODABLE = "is not wholly in one known encoding, or has a NUL (save it as UTF-8)"


class Decoded:
    """`codec` is empty if the file is damaged; `text` then has U+FFFD where it can't be read."""

    def __init__(self, text: str, codec: str, mark: bytes = b"") -> None:
        self.text, self.codec, self.mark = text, codec, mark

    def encode(self, text: str) -> bytes | None:
        """`text` saved the way this file was, or None if it would not read back the same."""
        try:
            data = self.mark + text.encode(self.codec)
        except UnicodeEncodeError:
            return None
        return data if self.codec == "utf-8" or decode(data).text == text else None


def decode(data: bytes) -> Decoded:
    mark, codec = next((pair for pair in _MARKS if data.startswith(pair[0])), (b"", "utf-8"))
    data = data[len(mark) :]
    text = _strictly(data, codec)
    if text is not None:
        return Decoded(text, codec, mark)
    if not mark:
        for guess, plausible in _GUESSES:
            text = _strictly(data, guess)
            if text is not None and plausible(data, text):
                return Decoded(text, guess)
    return Decoded(data.decode(codec, "replace").replace("\0", "\ufffd"), "")


def _strictly(data: bytes, codec: str) -> str | None:
    try:
        text = data.decode(codec)
    except UnicodeDecodeError:
        return None
    return None if "\0" in text else text


def _is_utf16(data: bytes, text: str) -> bool:
    # 8-bit text read as UTF-16 loses its line ends, as when `>>` appends UTF-16 to a UTF-8 file.
    narrow_line = re.search(rb"[ -~]{6}\r?\n[\r\n -~]", data)
    return b"\0" in data and not narrow_line and bool(re.search(r"[\r\n]|[ -~]{4}", text))


def _is_damaged_utf8(data: bytes) -> bool:
    lines = (line.decode("utf-8", "replace") for line in data.split(b"\n") if not line.isascii())
    for line in lines:
        errors = line.count("\ufffd")
        if len(line) - len(line.encode("ascii", "ignore")) - errors > 2 * errors:
            return True
    return False


def _is_japanese(data: bytes, text: str) -> bool:
    # Western text can decode as cp932 too, but only into lone kanji and half-width kana.
    words = re.search("[ぁ-ヶ、。]|[一-龠]{2}", text)
    return bool(words) and not re.search("[\x80\ue000-\uf8ff]", text) and not _is_damaged_utf8(data)


def _is_western(data: bytes, text: str) -> bool:
    return not re.search(rb"[\x80-\xff]{4}", data) and not _is_damaged_utf8(data)


_GUESSES = (
    ("utf-16-le", _is_utf16),
    ("utf-16-be", _is_utf16),
    ("cp932", _is_japanese),
    ("cp1252", _is_western),
)
