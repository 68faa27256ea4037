"""One entry of the memory. `markdown/` fills in what a file says, and `Store` the rest."""

from collections.abc import Callable, Sequence
from functools import cached_property

from hotstate.fields import FIELDS, FLAG, LIST
from hotstate.json_types import JsonObject
from hotstate.layout import KIND_FILES, TEAM
from hotstate.text.dates import date_in, iso_date, today
from hotstate.text.globs import is_everything, split_globs
from hotstate.text.secrets import find_secret, mask
from hotstate.text.strings import short_hash
from hotstate.text.words import normalize_letters, text_key

# Why an entry is kept from the model, whatever room the note has.
SECRET, CONFLICT, UNREADABLE = "secret", "conflict", "unreadable"
DUPLICATE, ARCHIVED = "duplicate", "archived"
SHARED = "shared"  # the field that marks the author's private copy of a team entry
STORED_BAR = "¦"  # stands for "|" inside a sign, as that separates the signs
BEFORE_EDIT = "edit"  # as a value of `before`: a write to a file that matches `path`
REVISED_KINDS = ("decision", "fact", "lesson")  # a later entry of these may correct an earlier one
Meta = dict[str, str]
_CONDITIONS = [key for key, field in FIELDS.items() if field.is_condition]


class Entry:
    """`meta` has the comment's fields except `id` and `added`. It is shared: never change it."""

    # Most entries keep these defaults, and a large file is read faster without setting them.
    start = end = 0  # its lines in the file
    context: tuple[str, ...] = ()  # what stands above it, outermost first
    heading = ""  # the context, as one text
    number = ""  # its marker in a numbered list, as in "3."
    lead_ins = 0  # how many parts at the end of `context` are lead-ins, not headings
    is_paragraph = False
    remarks: tuple[str, ...] = ()  # the user's comments in its lines: kept, but never shown
    gives_context = False  # its text is in the context of other entries
    context_givers: "tuple[Entry, ...]" = ()  # the entries whose text is in its own context
    stands_for: tuple[str, ...] = ()  # set if the entry is already printed as this context
    parse_error = ""  # what the parser found wrong with its lines
    withheld_reason = ""
    scope = ""  # the `path` field that front matter above it stands for
    changed: tuple[str, ...] = ()  # watched files that are not as they were
    check_anchors: Callable[[str], list[str]] | None = None  # whoever loads the entry sets this
    stored_in = ""  # its file, unless that is the usual one of its kind
    owner = ""  # for listings: "team" or "private", in a project that has a team's folder
    # A record stands for the entries of a pasted section; see note/records.py.
    members: "Sequence[Entry]" = ()  # the hooks' index has only the next two
    member_ids: tuple[str, ...] = ()
    anchor_keys: tuple[str, ...] = ()
    _folded = ""

    def __init__(
        self, kind: str, text: str, stored_id: str = "", added: str = "", meta: Meta | None = None
    ) -> None:
        self.kind, self.text, self.stored_id, self.added = kind, text, stored_id, added
        self.meta = meta or {}

    def set_context(self, context: tuple[str, ...]) -> None:
        if self.stands_for:  # it is the context, and for an introduction also its own words
            self.stands_for = context + self.stands_for[len(self.context) :]
        self.context, self.heading = context, " > ".join(context)

    @property
    def id(self) -> str:
        return self.stored_id or self._typed_id

    @cached_property
    def _typed_id(self) -> str:
        return short_hash(f"{self.kind}\n{self.heading}\n{self.text}")[:8]

    @cached_property
    def match_key(self) -> str:
        """The full text, in the form in which a fragment is looked for."""
        return text_key(self.full_text)

    @property
    def folded(self) -> str:
        """`search_text`, in the form in which a search term is looked for."""
        if not self._folded:  # `cached_property` is too slow for every entry of a large memory
            is_plain = not (self.heading or self.number or "when" in self.meta)
            text = self.text if is_plain else self.search_text
            self._folded = text.lower() if text.isascii() else normalize_letters(text).casefold()
        return self._folded

    @property
    def version(self) -> tuple[object, ...]:
        """Equal for entries with the same id, kind, text and fields."""
        return self.id, self.kind, self.text, *sorted(self.meta.items())

    @property
    def words(self) -> str:
        """The text, whichever way it is wrapped."""
        return " ".join(self.text.split())

    @property
    def anchor_key(self) -> str:
        """Changes when the entry is reworded or confirmed, here or by a teammate."""
        return short_hash(f"{self.id} {self.meta.get('updated')} {self.words}")

    @property
    def outdated(self) -> list[str]:
        """What it names that is no longer in the project."""
        if not self.check_anchors:
            return []
        keys = self.anchor_keys or (self.anchor_key,)
        return list(dict.fromkeys(reason for key in keys for reason in self.check_anchors(key)))

    @property
    def file(self) -> str:
        """The text of a task or a reference is in no file of entries."""
        return self.stored_in or KIND_FILES.get(self.kind, "")

    @property
    def is_published(self) -> bool:
        return self.stored_in.startswith(TEAM)

    @property
    def place(self) -> tuple[int, str, str, int, str]:
        """For sorting entries of one kind: the team's by age, then the others in file order."""
        if not self.is_published:
            return 1, self.stored_in, "", self.start, ""
        order = self.meta.get("order", "")
        number = int(order) if order.isdecimal() and len(order) < 9 else 0
        return 0, self.added, "".join(self.context[:1]), number, self.stored_in

    @property
    def chain_id(self) -> str:
        """The id of the first entry in the chain that this one replaces."""
        return self.meta.get("replaces") or self.id

    @property
    def full_text(self) -> str:
        text = f"{self.number} {self.text}" if self.number else self.text
        return f"{self.heading}: {text}" if self.heading else text

    @property
    def signs(self) -> list[str]:
        signs = self.values("when") if "when" in self.meta else []
        return [sign.replace(STORED_BAR, "|") for sign in signs]

    @property
    def search_text(self) -> str:
        return f"{self.full_text} {' '.join(self.signs)}" if "when" in self.meta else self.full_text

    @property
    def is_imported(self) -> bool:
        return "source" in self.meta and self.meta["source"].startswith("import:")

    @property
    def date(self) -> str:
        """The day of an import says nothing about the age of its text."""
        updated = "updated" in self.meta and iso_date(self.meta["updated"])
        return updated or ("" if self.is_imported else self.added)

    @property
    def own_date(self) -> str:
        """The date that its record states. A candidate has its headings in its text."""
        return date_in(self.heading or (self.text[:400] if self.is_imported else ""))

    @property
    def expires(self) -> str:
        return iso_date(self.meta.get("expires", ""))

    @property
    def pinned(self) -> bool:
        return "pin" in self.meta and bool(self.values("pin"))

    @property
    def count(self) -> int:
        count = self.meta.get("count", "")
        return max(1, int(count)) if count.isdecimal() and len(count) < 9 else 1

    @property
    def resolved(self) -> bool:
        return self.meta.get("status") == "resolved"

    @property
    def paths(self) -> list[str]:
        """The patterns of the files that the entry is for. Empty if it always applies."""
        globs = split_globs(field) if (field := self.meta.get("path") or self.scope) else []
        return [] if not globs or is_everything(globs) else globs

    @property
    def before(self) -> list[str]:
        """The commands before which the agent is reminded of the entry."""
        return self.values("before")

    @property
    def holds_edits(self) -> bool:
        return "before" in self.meta and BEFORE_EDIT in self.before and bool(self.paths)

    def values(self, key: str) -> list[str]:
        """What a field holds: none, one or for a list several values."""
        if key == "path":
            return self.paths
        value, form = self.meta.get(key, ""), FIELDS[key].form
        if not value or (form == FLAG and value.lower() not in ("true", "yes", "1")):
            return []
        return list(filter(None, map(str.strip, value.split("|")))) if form == LIST else [value]

    def value(self, key: str) -> str:
        """The field as it is stored. For `path`, that includes the scope of front matter."""
        return "|".join(self.values(key))

    def has_secret(self) -> bool:
        """False if it was saved with --allow-secret."""
        texts = [self.full_text, self.scope, *self.meta.values()]
        return "secret" not in self.meta and bool(find_secret("\n".join(texts)))

    def expired(self, on: str) -> bool:
        return "expires" in self.meta and "" < self.expires <= on

    def may_be_shown(self, on: str) -> bool:
        """Whether the model may get this entry unasked on that date. Every delivery checks it."""
        return not (self.withheld_reason or self.kind == "candidate" or self.expired(on))

    def fields(self) -> dict[str, str]:
        return {"id": self.stored_id, "added": self.added, **self.meta}

    def duplicate_key(self) -> tuple[str | None, ...]:
        """Two entries of one kind with the same key say the same, so one of them is enough."""
        meta = {"path": self.scope} | self.meta if self.scope else self.meta
        return self.text, self.heading, *map(meta.get, _CONDITIONS)

    def revised(self, text: str | None = None, kind: str = "", **fields: str) -> "Entry":
        """A copy with the same id. An empty value removes a field."""
        meta = {key: value for key, value in {**self.meta, **fields}.items() if value}
        text = self.text if text is None else text
        copy = Entry(kind or self.kind, text, self.id, self.added, meta)
        copy.context, copy.heading = self.context, self.heading
        copy.scope, copy.number = self.scope, self.number
        copy.lead_ins, copy.remarks = self.lead_ins, self.remarks
        copy.check_anchors = self.check_anchors
        if not kind:
            copy.stored_in, copy.owner = self.stored_in, self.owner
        return copy

    def masked(self, text: str) -> str:
        """Hide secrets in a text of this entry, unless it was saved with --allow-secret."""
        return text if "secret" in self.meta else mask(text)

    def to_json(self) -> JsonObject:
        data: JsonObject = {
            "id": self.id,
            "kind": self.kind,
            "text": self.masked(self.text),
            "heading": self.masked(self.heading) or None,
            "added": self.added or None,
            "expires": self.expires or None,
            "expired": self.expired(today()),
            "changed": list(map(self.masked, self.changed)),
            "outdated": self.outdated,
            "held": self.withheld_reason or None,
            "shared": self.is_published,
        }
        for field in FIELDS.values():
            if field.json_key:
                values = list(map(self.masked, self.values(field.key)))
                forms = {LIST: values, FLAG: bool(values)}
                data[field.json_key] = forms.get(field.form, values[0] if values else None)
        if self.kind == "lesson":
            data |= {"count": self.count, "status": "resolved" if self.resolved else "open"}
        return data


class Offer:
    """An entry to deliver. `later` is an entry on the same subject, which may have corrected it."""

    def __init__(
        self, entry: Entry, later: Entry | None = None, is_asked_for: bool = False
    ) -> None:
        self.entry, self.later = entry, later
        self.is_asked_for = is_asked_for  # by a sign or its `path`; otherwise it is a guess
        self.is_for_error = False  # the call's error brought it
