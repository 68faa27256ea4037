"""The one place where a file's bytes become text."""

import codecs
import hashlib

from hotstate.text.strings import unix_lines

UNDECODABLE = "is not wholly in one known encoding, or has a NUL (save it as UTF-8)"


class TextFile:
    """A file's bytes (None if it is missing), decoded.

    `raw_text` has the file's own line ends; `text` has line feeds only. `encoding` is "" if the
    file is damaged, and the text then has U+FFFD where it can't be read.
    """

    def __init__(self, data: bytes | None) -> None:
        self.data = data
        data = data or b""
        self.encoding = "utf-8"
        self.bom = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
        try:
            self.raw_text = data.removeprefix(self.bom).decode()
            is_utf8 = b"\0" not in data
        except UnicodeDecodeError:
            is_utf8 = False
        if not is_utf8:
            from hotstate.compat.encodings import decode_legacy

            self.raw_text, self.encoding, self.bom = decode_legacy(data)
        self.text = unix_lines(self.raw_text)

    @property
    def guess_warning(self) -> str:
        """A code page has no mark of its own, so a file in another one can be read as this one."""
        if not self.encoding.startswith("cp"):
            return ""
        return f"was read as {self.encoding}, a guess (if letters look wrong, save it as UTF-8)"

    def encode(self, text: str) -> bytes | None:
        """Encode `text` the way this file was. Returns None if it would not read back the same."""
        try:
            data = self.bom + text.encode(self.encoding)
        except UnicodeEncodeError:
            return None
        return data if self.encoding == "utf-8" or TextFile(data).raw_text == text else None


def normalize_line_ends(data: bytes) -> bytes:
    """Give the same bytes, for hashing, whichever line ends and BOM git or an editor chose."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        file = TextFile(data)
        data = file.raw_text.encode() if file.encoding else data
    data = data.removeprefix(codecs.BOM_UTF8)
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def digest_of(data: bytes) -> str:
    """Equal for files that differ only in their line ends or BOM."""
    return hashlib.sha256(normalize_line_ends(data)).hexdigest()
