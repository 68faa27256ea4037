"""Format 1 also read UTF-16, UTF-32, cp932 and cp1252. Such files are converted to UTF-8 once."""

import codecs
import contextlib
import re
from collections.abc import Callable

from hotstate.bundle.snapshot import REFERENCE_FOLDERS
from hotstate.fs.atomic import write_files
from hotstate.fs.files import Folder, TextFile
from hotstate.layout import ARCHIVE, BRANCH_FILES, BUNDLE, ENTRY_FILES, MANIFEST, OLD_BRANCH_MARK
from hotstate.upgrade.originals import ORIGINALS, keep_original

_UTF_32_BOMS = (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)
_UTF_16_BOMS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# The other code pages of Europe also decode as cp1252, but into letters that no language mixes.
_IN_ANY_WESTERN_TEXT = "áéíóúäöüßçâîôë"
_WESTERN_ALPHABETS = ("àèêïùûœÿ", "ñºªàèïò", "ãõàêºª", "àèìòù", "åæø", "ðþæý", "åšž")


def convert_files(bundle: Folder) -> list[str]:
    """The files that git tracks are left to the conversion of the team's entries."""
    names = [MANIFEST, *ENTRY_FILES, ARCHIVE, *bundle.walk("state")]
    names += [name for folder in REFERENCE_FOLDERS for name in bundle.walk(folder)]
    tracked = BRANCH_FILES if bundle.modified(OLD_BRANCH_MARK) else ()
    notices = []
    for name in dict.fromkeys(names):
        data = bundle.read_if_possible(name) if name not in tracked else None
        is_ours = name.endswith((".md", ".txt")) or name == MANIFEST
        if data and is_ours and (converted := readable(data)) != data:
            keep_original(bundle, f"{ORIGINALS}/{name}", data)
            write_files(bundle, {name: converted})
            notices.append(f"{name} is now UTF-8. Its original is in {BUNDLE}/{ORIGINALS}/.")
    return notices


def convert_originals_with(bundle: Folder, text: str) -> None:
    """A purge reads only UTF-8, so it needs those originals converted that may hold `text`."""
    for name in bundle.walk("archive"):
        data = bundle.read_if_possible(name)
        converted = readable(data)
        if converted != data and text.partition("\n")[0] in TextFile(converted).text:
            write_files(bundle, {name: converted})


def readable(data: bytes | None) -> bytes | None:
    """The file in UTF-8. It stays as it is if its encoding is not certain."""
    if data is None or TextFile(data).is_utf8:
        return data
    tests: dict[str, Callable[[bytes, str], bool]]
    tests = {"utf-16-le": _is_utf16, "utf-16-be": _is_utf16}
    tests |= {"cp932": _is_japanese, "cp1252": _is_western}
    if data.startswith(_UTF_32_BOMS + _UTF_16_BOMS):
        tests = {"utf-32" if data.startswith(_UTF_32_BOMS) else "utf-16": lambda *_: True}
    for encoding, is_plausible in tests.items():
        with contextlib.suppress(UnicodeDecodeError):
            text = data.decode(encoding)
            if "\0" not in text and is_plausible(data, text):
                return text.encode()
    return data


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
    if re.search(rb"[\x80-\xff]{4}", data) or _is_damaged_utf8(data):
        return False
    has_sign_in_a_word = re.search(r"(?i)[a-z][¹³¾¿£¯¥][a-z]|[a-z][¹¾¿]|[¹³¾][a-z]{2}", text)
    letters = {c for c in text.lower() if c.isalpha() and not c.isascii() and c != "µ"}
    rare = letters - set(_IN_ANY_WESTERN_TEXT)
    is_czech = re.search(r"ì[a-z]|[ptk]ø[eií]", text)  # its ě and ř
    is_one_language = any(rare <= set(alphabet) for alphabet in _WESTERN_ALPHABETS)
    return is_one_language and not has_sign_in_a_word and not is_czech
