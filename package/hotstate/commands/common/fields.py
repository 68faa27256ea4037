"""The options that `remember` and `edit` share, and the fields that they set in an entry."""

import re

from hotstate.bundle.watch import project_name, watch_field
from hotstate.commands.common.validation import checked_date, checked_text
from hotstate.errors import UsageError, UserError
from hotstate.memory.draft import Draft
from hotstate.text.dates import add_days, iso_date, today

_MAX_SOURCE_CHARACTERS = 500


class FieldOptions:
    """None means that an option was not given."""

    def __init__(
        self,
        pin: bool | None = None,
        source: str | None = None,
        expires: str | None = None,
        watch: list[str] | None = None,
    ) -> None:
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
        if self.pin is not None:
            fields["pin"] = "true" if self.pin else ""
        return fields


def _expiry(text: str) -> str:
    if text in ("", "never"):
        return ""
    if span := re.fullmatch(r"(\d{1,4})([dw])", text):
        return add_days(today(), int(span[1]) * (7 if span[2] == "w" else 1))
    if not iso_date(text):
        raise UsageError(f"Can't read the expiry {text[:40]!r}. Write 30d, 2w or 2027-01-31.")
    return checked_date(text)
