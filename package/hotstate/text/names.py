"""Paths, commands and identifiers inside prose or a program's output."""

import re

from hotstate.text.words import is_word_character

_CODE_SPAN = re.compile(r"`([^`\n]+)`")
# ASCII only, so that a name ends where Japanese text goes on without a space.
_WORD = re.compile(r"[\w.@$*/\[+~-][\w.@$*/\[\]+~:=-]*", re.ASCII)

_PATH_END = r"\.[a-z]{1,5}(?![A-Za-z0-9/]|\.[a-z])|/(?![\w.(\[])|/[A-Z][a-z]+file"
_PATH_END += r"|/(?=[ぁ-ん]\w*(?![\w/.\[-]))(?![ぁ-ん]{3,}[ `])"  # as in docs/設計/を見て
_PATH_END += r"|(?<=[^\x00-\x7f])(?=[ `])"  # as in docs/はじめに を見て
_IN_PATH = r"[\w./\[\]-]|\([\w.-]{1,40}\)(?=/)"
_ANY_PATH = rf"(?!(?<=[A-Za-z0-9])[A-Za-z0-9])(?:{_IN_PATH}){{1,200}}?(?:{_PATH_END})"
# As in 詳細はdocs/設計.md and まず資料/a.md.
_WORDS_BEFORE = r"^[^/]*[ぁ-ん](?![ぁ-ん/])|^.*?[^\x00-\u2fff](?=[A-Za-z.][!-.0-~]*/)"
_TO_SPACES = bytes(code if chr(code).isalnum() else 32 for code in range(256))
_NOT_FILES = frozenset(["e.g", "i.e", "a.m", "p.m", "node.js", "next.js", "vue.js"])
_LAUNCHER = r"""hotstate[/\\]+(?:template[/\\]+)?run(?:\.\w+)?[\\"']*(?:\)\[-1])?"""
_ON_PATH = r"(?:^|[;&|(] *| -m )(?:\S*[/\\])?hotstate(?:\.exe)?"
_OPTIONS = r"""(?: +(?:--json|-C +(?:'[^']*'|"[^"]*"|\S+)))*"""
_MCP_TOOL = r"^ ?(?:mcp__)?(?:plugin_hotstate_)?hotstate[-_ ]+(?=[a-z]+$)"
_CALL = rf"(?:(?:{_LAUNCHER}|{_ON_PATH}){_OPTIONS} +|{_MCP_TOOL})(-*[a-z]+)"


def words_in(text: str) -> list[str]:
    """The ASCII words, paths and flags, without the punctuation of the sentence around them."""
    words = (word.rstrip(".:") for word in _WORD.findall(text.replace("\\", "/")))
    return [word for word in words if word]


def unusual_paths(text: str) -> dict[str, str]:
    """The paths that `words_in` splits, as 資料/a.md and app/(shop)/page.tsx.

    Each comes with its form without the words that may run into it.
    """
    found = re.findall(_ANY_PATH, text.replace("\\", "/")) if _is_unusual(text) else []
    return {path: re.sub(_WORDS_BEFORE, "", path) for path in filter(_is_unusual, found)}


def _is_unusual(text: str) -> bool:
    return not text.isascii() or ")/" in text


def plain_words(text: str) -> list[str]:
    """The runs of ASCII letters and digits, in lowercase."""
    return text.encode("ascii", "replace").lower().translate(_TO_SPACES).decode().split()


def unspaced_runs(text: str) -> list[str]:
    """The runs of letters outside ASCII, such as Japanese text between two punctuation marks."""
    if text.isascii():
        return []
    return "".join(c if not c.isascii() and is_word_character(c) else " " for c in text).split()


def code_spans(text: str) -> list[str]:
    return _CODE_SPAN.findall(text) if "`" in text else []


def is_path(word: str) -> bool:
    """Whether a word looks like a file or folder: `src/api/`, `a/b/c`, `setup.cfg`, `.env`."""
    stem, dot, extension = word.rpartition(".")
    if dot and extension.isalnum() and extension[0].islower() and word.lower() not in _NOT_FILES:
        return len(extension) <= 6 or not stem
    return len(word) > 3 and (word.endswith(("/", "/*", "/**")) or word.count("/") > 1)


def identifiers_in(text: str) -> list[str]:
    """Words that are code and not prose: `ResourceWarning`, `P2002`, `ENOENT`, `max_row`."""
    words = dict.fromkeys(re.findall(r"[A-Za-z][A-Za-z0-9_]{3,60}", text))
    return [word for word in words if _is_identifier(word)]


def _is_identifier(word: str) -> bool:
    if "_" in word.strip("_"):
        return True
    if word.isupper() and word.isalpha():
        return word.startswith("E") and len(word) > 5 and not word.startswith(("ERROR", "EXCEPT"))
    if not word.isalpha():
        return sum(map(str.isdigit, word)) >= 3
    return not word[1:].islower() and len(word) > 6


def own_command(text: str) -> str:
    """The command of ours that `text` runs, such as "recap", or "" if it runs none."""
    match = re.search(_CALL, text, re.MULTILINE) if "hotstate" in text else None
    return match[1] if match else ""


def has_phrase(text: str, phrase: str) -> bool:
    """Whether `text` has it as whole words, perhaps in the plural. Both are in lowercase."""
    if phrase not in text or not phrase.isascii():
        return phrase in text
    before = "(?<![a-z0-9])" if phrase[:1].isalnum() else ""
    after = "s?(?![a-z0-9])" if phrase[-1:].isalnum() else ""
    return bool(re.search(before + re.escape(phrase) + after, text))
