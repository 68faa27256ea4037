"""The one place where a file's bytes become text."""

import codecs
import hashlib

from hotstate.text.strings import unix_lines

UNDECODABLE = "is not UTF-8 (save it as UTF-8; in PowerShell: Set-Content -Encoding utf8)"


class TextFile:
    """A file's bytes (None if it is missing), decoded.

    `raw_text` has the file's own line ends; `text` has line feeds only. If the file is not UTF-8,
    they have U+FFFD where it can't be read. Nothing with that character is then delivered.
    """

    def __init__(self, data: bytes | None) -> None:
        self.data = data
        data = data or b""
        self.has_bom = data.startswith(codecs.BOM_UTF8)
        text = data.decode("utf-8-sig", "replace")
        self.raw_text = text.replace("\0", "\ufffd")  # UTF-16 has a NUL beside each ASCII letter
        marks = self.raw_text.count("\ufffd")
        self.is_utf8 = not marks or marks == data.count("\ufffd".encode())
        self.text = unix_lines(self.raw_text)

    def encode(self, text: str) -> bytes:
        """It keeps its BOM, without which Windows PowerShell would misread it."""
        return text.encode("utf-8-sig" if self.has_bom else "utf-8")


def normalize_line_ends(data: bytes) -> bytes:
    """Give the same bytes, for hashing, whichever line ends and BOM git or an editor chose."""
    data = data.removeprefix(codecs.BOM_UTF8)
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def digest_of(data: bytes) -> str:
    """Equal for files that differ only in their line ends or BOM."""
    return hashlib.sha256(normalize_line_ends(data)).hexdigest()
