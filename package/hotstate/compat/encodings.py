"""The encodings besides UTF-8 that release 1.0 opened: UTF-16, UTF-32, cp932 and cp1252.

This module is frozen. Files that 1.0 opened must keep opening, but no encoding is ever added.
"""

import codecs
import re

_BOMS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def decode_legacy(data: bytes) -> tuple[str, str, bytes]:
    """Decode a file that is not clean UTF-8. Returns its text, its encoding and its BOM.

    If no encoding matches, the encoding is "", and U+FFFD replaces what can't be read.
    """
    bom, declared = next((pair for pair in _BOMS if data.startswith(pair[0])), (b"", "utf-8"))
    data = data[len(bom) :]
    if bom:
        text = _decode_strictly(data, declared)
        if text is not None:
            return text, declared, bom
    else:
        for guess, is_plausible in _GUESSES:
            text = _decode_strictly(data, guess)
            if text is not None and is_plausible(data, text):
                return text, guess, b""
    return data.decode(declared, "replace").replace("\0", "\ufffd"), "", b""


def _decode_strictly(data: bytes, encoding: str) -> str | None:
    try:
        text = data.decode(encoding)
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
