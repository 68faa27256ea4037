"""The options that `remember` and `edit` share, and the fields that they set in an entry."""

import os
import re

from hotstate.bundle.watch import project_name, watch_field
from hotstate.commands.common.validation import checked_date, checked_text
from hotstate.errors import UsageError, UserError
from hotstate.event_table import CUES
from hotstate.memory.draft import Draft
from hotstate.text.dates import add_days, iso_date, today
from hotstate.text.globs import split_globs

_MAX_SOURCE_CHARACTERS = 500
_MAX_LIST_CHARACTERS = 2000


class FieldOptions:
    """None means that an option was not given."""

    def __init__(
        self,
        pin: bool | None = None,
        source: str | None = None,
        expires: str | None = None,
        watch: list[str] | None = None,
        path: list[str] | None = None,
        before: list[str] | None = None,
    ) -> None:
        self.path, self.before = path, before
        self.pin, self.source, self.expires, self.watch = pin, source, expires, watch

    def to_fields(self, draft: Draft, allow_secret: bool) -> dict[str, str]:
        """The checked fields for the options that were given. An empty value removes a field."""
        fields = {}
        if self.source is not None:
            if len(self.source) > _MAX_SOURCE_CHARACTERS:
                raise UserError(
                    f"A source is at most {_MAX_SOURCE_CHARACTERS} characters. Shorten it."
                )
            source = checked_text(draft, self.source, allow_secret, may_be_empty=True)
            fields["source"] = " ".join(source.split())
        if self.expires is not None:
            fields["expires"] = _expiry(self.expires)
        if self.watch is not None:
            names = [project_name(draft.context, path) for path in self.watch if path]
            fields["watch"] = watch_field(draft.context, names)
        if self.path is not None:
            globs = [glob for given in self.path for glob in _project_globs(draft, given)]
            fields["path"] = _joined(draft, globs, allow_secret)
        if self.before is not None:
            commands = [_single_command(given) for given in self.before if given.strip()]
            fields["before"] = _joined(draft, commands, allow_secret)
            if commands and CUES not in draft.context.features():
                draft.notices.append("--before needs the tool hooks, which `init --cues` turns on.")
        if self.pin is not None:
            fields["pin"] = "true" if self.pin else ""
        return fields


def _joined(draft: Draft, values: list[str], allow_secret: bool) -> str:
    text = checked_text(draft, "|".join(dict.fromkeys(values)), allow_secret, may_be_empty=True)
    if len(text) > _MAX_LIST_CHARACTERS or "\n" in text:
        raise UserError(
            f"--path and --before take single lines, of at most {_MAX_LIST_CHARACTERS:,} "
            "characters together. Give fewer or shorter ones."
        )
    return text


def _project_globs(draft: Draft, given: str) -> list[str]:
    root = draft.context.workspace.replace(os.sep, "/") + "/"
    globs = split_globs(given.replace("\\", "/").replace(root, ""))
    for glob in globs:
        if ".." in glob.split("/") or glob.startswith("~") or glob[1:3] == ":/":
            raise UsageError(
                f"Give --path from the project's root, as in src/api/**, not {glob!r}."
            )
    return globs


def _single_command(given: str) -> str:
    from hotstate.cues.shell import split_commands  # slow to import, and seldom needed

    if "|" in given or len(split_commands(given)) != 1:
        raise UsageError("Give --before one command, such as 'git push'. Repeat it for another.")
    return " ".join(given.split())


def _expiry(text: str) -> str:
    if text in ("", "never"):
        return ""
    if span := re.fullmatch(r"(\d{1,4})([dw])", text):
        return add_days(today(), int(span[1]) * (7 if span[2] == "w" else 1))
    if not iso_date(text):
        raise UsageError(f"Can't read the expiry {text[:40]!r}. Write 30d, 2w or 2027-01-31.")
    return checked_date(text)
