"""Checks on what a user gives to be saved."""

import re

from hotstate.bundle import watch
from hotstate.bundle.layout import KIND_FILES, plural
from hotstate.errors import UsageError, UserError
from hotstate.limits import MAX_ENTRY_BYTES
from hotstate.memory.draft import Draft
from hotstate.text.dates import iso_date
from hotstate.text.secrets import find_secret
from hotstate.text.strings import unix_lines

_MAX_SOURCE_CHARACTERS = 500
_KIND_NAMES = {name: kind for kind in KIND_FILES for name in (kind, plural(kind))}


def checked_kind(name: str) -> str:
    if name.lower() in _KIND_NAMES:
        return _KIND_NAMES[name.lower()]
    raise UsageError(unknown_name_message("kind", name, list(KIND_FILES)))


def unknown_name_message(what: str, name: str, known: list[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(name.lower(), known, 1)
    guess = f" Did you mean {close[0]}?" if close else ""
    return f"Unknown {what} {name[:60]!r}.{guess} Choose from: {', '.join(known)}."


def checked_text(draft: Draft, text: str, allow_secret: bool, may_be_empty: bool = False) -> str:
    """`text` in the form in which it is stored."""
    text = "\n".join(line.rstrip() for line in unix_lines(text).split("\n")).strip()
    if not text and not may_be_empty:
        raise UsageError("The text is empty. Give the words to save.")
    if "\0" in text or text.encode(errors="replace").decode() != text:
        raise UserError(
            "The text is not valid Unicode text. Put it in a UTF-8 file and use --file."
        )
    if len(text.encode()) > MAX_ENTRY_BYTES:
        raise UserError(
            f"The text is over the limit of {MAX_ENTRY_BYTES >> 10} KB for one entry. "
            "Put it in references/ and save a line that points there."
        )
    if not allow_secret and (secret := find_secret(text)):
        raise UserError(
            f"The text seems to hold {secret}, so nothing was saved. Save where the secret is "
            "kept, not its value; if it is no secret, add --allow-secret."
        )
    if "???" in text:
        draft.notices.append(
            "The text has a run of '?': the shell may have lost non-ASCII letters. "
            "If so, save it again from a UTF-8 file with --file."
        )
    return text


def secret_field(*texts: str | None) -> dict[str, str]:
    """Marks an entry whose texts passed only through --allow-secret, so the note shows it."""
    return {"secret": "allowed"} if any(find_secret(text or "") for text in texts) else {}


def given_fields(
    draft: Draft,
    source: str | None,
    expires: str | None,
    watched: list[str] | None,
    allow_secret: bool,
) -> dict[str, str]:
    """The comment's fields for the options that were given. An empty value removes a field."""
    fields = {}
    if source is not None:
        if len(source) > _MAX_SOURCE_CHARACTERS:
            raise UserError(f"A source is at most {_MAX_SOURCE_CHARACTERS} characters. Shorten it.")
        fields["source"] = " ".join(checked_text(draft, source, allow_secret, True).split())
    if expires is not None:
        fields["expires"] = "" if expires in ("", "never") else _expiry(expires)
    if watched is not None:
        names = [watch.project_name(draft.context, path) for path in watched if path]
        fields["watch"] = watch.stamp(draft.context, names)
    return fields


def checked_date(text: str) -> str:
    from datetime import date

    try:
        return date.fromisoformat(iso_date(text)).isoformat()
    except ValueError:
        raise UsageError(f"{text[:40]!r} is no date. Write it as 2027-01-31.") from None


def _expiry(text: str) -> str:
    from datetime import date, timedelta

    if span := re.fullmatch(r"(\d{1,4})([dw])", text):
        days = int(span[1]) * (7 if span[2] == "w" else 1)
        return (date.today() + timedelta(days)).isoformat()
    if not iso_date(text):
        raise UsageError(f"Can't read the expiry {text[:40]!r}. Write 30d, 2w or 2027-01-31.")
    return checked_date(text)
