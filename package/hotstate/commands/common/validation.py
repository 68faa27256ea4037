"""Checks on what a user gives to be saved."""

import re

from hotstate.errors import UsageError, UserError
from hotstate.fs.files import UNDECODABLE, TextFile
from hotstate.layout import KIND_FILES, MAX_ENTRY_BYTES, plural
from hotstate.memory.draft import Draft
from hotstate.text.dates import add_days, iso_date, today
from hotstate.text.invisible import visible
from hotstate.text.secrets import find_secret
from hotstate.text.strings import unix_lines
from hotstate.text.words import normalize_letters, text_key

_KIND_NAMES = {name: kind for kind in KIND_FILES for name in (kind, plural(kind))}


def checked_kind(name: str) -> str:
    if kind := _KIND_NAMES.get(text_key(normalize_letters(name))):
        return kind
    raise UsageError(unknown_name_message("kind", name, list(KIND_FILES)))


def unknown_name_message(what: str, name: str, known: list[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(name.lower(), known, 1)
    guess = f" Did you mean {close[0]}?" if close else ""
    return f"Unknown {what} {name[:60]!r}.{guess} Choose from: {', '.join(known)}."


def checked_text(draft: Draft, text: str, allow_secret: bool, may_be_empty: bool = False) -> str:
    """Check `text`, and return it in the form in which it is stored."""
    if visible(text) != text:
        text = visible(text)
        draft.notices.append("Invisible characters were removed from the text.")
    text = "\n".join(line.rstrip() for line in unix_lines(text).split("\n")).strip()
    if not text and not may_be_empty:
        raise UsageError("The text is empty. Give the words to save.")
    if "\0" in text or text.encode(errors="replace").decode() != text:
        raise UserError("The text is not valid Unicode. Put it in a UTF-8 file and use --file.")
    if len(text.encode()) > MAX_ENTRY_BYTES:
        raise UserError(
            f"The text is over the limit of {MAX_ENTRY_BYTES >> 10} KB for one entry. "
            "Put it in references/ and save a line that points there."
        )
    if not allow_secret and (secret := find_secret(text)):
        raise UserError(
            f"The text seems to hold {secret}, so nothing was saved. Save where the secret is "
            "kept, not its value; if it is not a secret, add --allow-secret."
        )
    if "???" in text:
        draft.notices.append(
            "The text has a run of '?': the shell may have lost non-ASCII letters. "
            "If so, save it again from a UTF-8 file with --file."
        )
    return text


def secret_field(*texts: str) -> dict[str, str]:
    """Marks an entry whose texts passed only through --allow-secret, so the note shows it."""
    return {"secret": "allowed"} if any(map(find_secret, texts)) else {}


def checked_date(text: str) -> str:
    if not iso_date(text):
        raise UsageError(f"{text[:40]!r} is not a date. Write it as 2027-01-31.")
    return iso_date(text)


def checked_day(text: str, direction: int) -> str:
    """A date, or a number of days or weeks after today (`direction` 1) or before it (-1)."""
    if span := re.fullmatch(r"(\d{1,4})([dw])", text):
        return add_days(today(), direction * int(span[1]) * (7 if span[2] == "w" else 1))
    if not re.match(r"\d{4}\D", text):
        raise UsageError(f"Can't read the date {text[:40]!r}. Write 30d, 2w or 2027-01-31.")
    return checked_date(text)


def check_query(query: str, limit: int) -> None:
    if not query.strip() or limit < 1:
        raise UsageError("Give some words to search for, and a limit of at least 1.")


def read_input(path: str, limit: int) -> TextFile:
    """`path` is - for stdin."""
    is_stdin = path == "-"
    name = "stdin" if is_stdin else path
    try:
        with open(0 if is_stdin else path, "rb", closefd=not is_stdin) as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise UserError(f"Can't read {name} ({error.strerror}). Check the path.") from error
    if len(data) > limit:
        raise UserError(f"{name} is over the limit of {limit >> 20} MB. Split it.")
    decoded = TextFile(data)
    if not decoded.is_utf8:
        raise UserError(f"{name} {UNDECODABLE}. Nothing was saved.")
    return decoded
