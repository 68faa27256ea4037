"""Words, for search and for naming topics: stems, identifiers, and scripts without spaces."""

import re
import unicodedata
from functools import cache

from hotstate.text.strings import shared_length

STOPWORDS = frozenset(
    """a about after all also am an and any are as at be been before being but by can could
    did do does doing for from had has have he her hers him his how i if in into is it
    its just me my of on or our out s she should so some t than that the their them then
    there these they this those to too up us very was we were what when where which
    while who whom whose why will with would you your""".split()
)

# It lists the letters too: `str.translate` is slow for each character that a table lacks.
_PUNCTUATION = {
    code: code if chr(code).isalnum() or chr(code) == "_" else 32 for code in range(128)
}
# Thai, Japanese, Chinese and Korean, as first and last code points.
_UNSPACED = (
    (0x0E00, 0x0E7F), (0x3005, 0x3005), (0x3041, 0x30FA), (0x30FC, 0x30FC), (0x3400, 0x9FFF),
    (0xAC00, 0xD7AF),
)  # fmt: skip
_HIRAGANA_TO_SPACES = dict.fromkeys(range(0x3041, 0x3097), " ")


class _Keep(dict[int, int | str]):
    """A table for `str.translate` that turns unwanted characters into spaces.

    A regular expression for ranges this large takes several milliseconds to compile.
    """

    def __init__(self, unspaced: bool) -> None:
        self._unspaced = unspaced

    def __missing__(self, code: int) -> int | str:
        is_unspaced = any(first <= code <= last for first, last in _UNSPACED)
        is_letter = is_unspaced or is_word_character(chr(code)) or chr(code) == "_"
        self[code] = code if is_letter and is_unspaced == self._unspaced else " "
        return self[code]


class _WithoutAccents(dict[int, str]):
    """A table for `str.translate`. Only Latin letters change: が must not become か."""

    def __missing__(self, code: int) -> str:
        base = unicodedata.normalize("NFD", chr(code))[0]
        self[code] = base if base.isascii() else chr(code)
        return self[code]


_WITHOUT_ACCENTS = _WithoutAccents()
# No accented letter starts with one of these bytes in UTF-8. Japanese text has no others.
_NOT_ACCENTED = bytes([*range(0xC3), *range(0xE3, 0x100)])
_SPACED_ONLY, _UNSPACED_ONLY = _Keep(unspaced=False), _Keep(unspaced=True)


def is_word_character(character: str) -> bool:
    """A vowel sign, as in Hindi, is a combining mark. An emoji's variation selector is not kept."""
    is_mark = unicodedata.category(character)[0] == "M" and not "\ufe00" <= character <= "\ufe0f"
    return character.isalnum() or is_mark


def normalize_letters(text: str) -> str:
    """Full-width letters and half-width kana become their ordinary forms, and é becomes e."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text)
    may_have_accents = text.encode(errors="replace").translate(None, _NOT_ACCENTED)
    return text.translate(_WITHOUT_ACCENTS) if may_have_accents else text


def text_key(text: str) -> str:
    """Equal for texts that differ only in case, spacing, Unicode form or a final full stop."""
    return " ".join(composed(text).casefold().split()).rstrip(".。")


def statement_key(text: str) -> str:
    """As `text_key`, but case counts in code, flags and paths: `cp -R` is not `cp -r`."""
    words = []
    is_in_code = False
    for word in composed(text).split():
        is_code = is_in_code or word.lstrip("(\"'").startswith("-") or set(word) & set("_/=`%$\\")
        words.append(word if is_code else word.casefold())
        is_in_code ^= word.count("`") % 2 == 1
    return " ".join(words).rstrip(".。")


def has_fragment(key: str, fragment: str) -> bool:
    """Whether `key` holds `fragment`, and not only inside a longer number: 80 is not in 1280."""
    if fragment not in key:
        return False
    before = r"(?<!\d)(?<!\d[.,])" if fragment[:1].isdigit() else ""
    after = r"(?![.,]?\d)" if fragment[-1:].isdigit() else ""
    return not (before or after) or bool(re.search(before + re.escape(fragment) + after, key))


def composed(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def spaced_words(text: str) -> list[str]:
    """The words of a normalised text, as written, leaving out scripts that use no spaces."""
    if text.isascii():
        return text.translate(_PUNCTUATION).split()
    return text.translate(_SPACED_ONLY).split()


def unspaced_words(text: str) -> list[str]:
    """The runs of Japanese, Chinese, Korean and Thai."""
    if text.isascii():
        return []
    runs = text.translate(_UNSPACED_ONLY)
    # Hiragana is mostly grammar: it separates words, unless there is nothing else.
    return runs.translate(_HIRAGANA_TO_SPACES).split() or runs.split()


def unspaced_terms(text: str) -> list[str]:
    """Pairs of characters from those runs; a lone kanji counts too."""
    parts = unspaced_words(text)
    return [part[at : at + 2] for part in parts for at in range(max(1, len(part) - 1))]


def all_words(text: str) -> list[str]:
    """Every word in order, whatever its case, and without the punctuation between them."""
    text = composed(text).casefold()
    return "".join(c if is_word_character(c) else " " for c in text).split()


def has_same_start(one: str, other: str) -> bool:
    """Whether two words differ only in a short ending, as the forms of one word do."""
    shared = shared_length(one, other)
    endings = one[shared:] + other[shared:]
    is_short = max(len(one), len(other)) - shared <= min(3, shared - 3)
    return is_short and not re.search(r"\d", endings)


@cache
def stems_of(word: str) -> tuple[str, ...]:
    """`getUserById` gives the whole name, then get, user and id. A stopword gives nothing."""
    lower = word.casefold()
    if "_" in word or not (word[1:].islower() or word.isupper() or word.isdigit()):
        parts = re.split(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", word[:200])
        if len(parts) > 1:
            kept = [part for part in map(str.casefold, parts) if part and part not in STOPWORDS]
            return (stem(lower.replace("_", "")), *map(stem, kept)) if kept else ()
    return () if lower in STOPWORDS else (stem(lower),)


def stems(text: str) -> list[str]:
    return [found for word in spaced_words(text) for found in stems_of(word)]


def terms(text: str) -> set[str]:
    """One term for each word that says something: an identifier is not taken apart."""
    text = normalize_letters(text)
    whole_words = (found for word in spaced_words(text) for found in stems_of(word)[:1])
    return {*whole_words, *unspaced_terms(text)}


def stem(word: str) -> str:
    """Strip English inflections, so that "retries", "retried" and "retry" meet."""
    if len(word) < 4 or not word.isalpha():
        return word
    if word.endswith(("ies", "ied")) and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith("s") and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    for suffix in ("ing", "ed"):
        root = word.removesuffix(suffix)
        if root != word and len(root) >= 3 and not set(root).isdisjoint("aeiouy"):
            doubled = len(root) > 3 and root[-1] == root[-2] and root[-1] not in "lsz"
            word = root[:-1] if doubled else root
            break
    return word[:-1] if word.endswith("e") and len(word) > 3 else word
