"""Put private entries in the team's folder. Nothing else adds an entry there."""

from collections import Counter

from hotstate.entry import SHARED, Entry
from hotstate.errors import UserError
from hotstate.fields import FIELDS
from hotstate.layout import TEAM, TEAM_KINDS, TEAM_README
from hotstate.memory.draft import Draft
from hotstate.memory.team import file_name_for, format_team_file
from hotstate.text.strings import one_line

README = """\
# Team memory

Rules, decisions, lessons and facts for coding agents, one file each. Agents with hotstate get them
in every chat. Others can read them as they are.

To add one, put a Markdown file in `policy/`, `decision/`, `lesson/` or `fact/`.
Review them as you would code.
"""
_AGENTS_LINE = f"Before you start, read {TEAM}/policy/, and search {TEAM}/ for your subject."


def publish(draft: Draft, entries: list[Entry]) -> list[Entry]:
    """Each keeps its id, its context and its private copy. Returns the team's new entries."""
    private = [entry for entry in entries if not entry.is_published]
    _check_publishable(draft, private)
    if private and not draft.snapshot.team:
        draft.write_team_file(TEAM_README, README.splitlines())
        draft.notices.append(
            f"For teammates without hotstate, you could add this line to AGENTS.md: {_AGENTS_LINE}"
        )
    files = dict.fromkeys(entry.file for entry in private)
    published = team_versions(private, [e for name in files for e in draft.document(name).entries])
    for entry in private:
        stored = draft.current(entry)
        draft.rewrite(stored, stored.revised(None, "", **{SHARED: "true"}))
    for entry in published:
        draft.log_event("shared", entry)
        draft.write_team_file(entry.file, format_team_file(entry))
    return published


def team_versions(entries: list[Entry], neighbours: list[Entry]) -> list[Entry]:
    """The entries as their files will hold them. `neighbours` are all of their present files.

    `order` keeps the parts of a section in order, also if they are shared one at a time.
    """
    counts: Counter[tuple[str, ...]] = Counter()
    orders = {}
    for entry in neighbours:
        if entry.context or entry.number or entry.gives_context:
            section = (entry.kind, *(entry.stands_for or entry.context)[:1])
            counts[section] += 1
            orders[entry.file, entry.start] = {"order": str(counts[section])}
    versions = []
    for entry in sorted(entries, key=lambda entry: entry.place):
        version = entry.revised()
        version.meta = {k: v for k, v in entry.meta.items() if k in FIELDS and FIELDS[k].published}
        version.meta |= orders.get((entry.file, entry.start), {})
        version.remarks, version.stored_in = (), file_name_for(entry)
        versions.append(version)
    return versions


def _check_publishable(draft: Draft, entries: list[Entry]) -> None:
    if entries and draft.snapshot.is_on_old_branch:
        raise UserError(
            f"This branch is from before {TEAM}/. Nothing was shared; merge the upgrade first."
        )
    for entry in entries:
        if entry.kind not in TEAM_KINDS:
            raise UserError(
                f"{entry.id} is a {entry.kind}, which stays private. Nothing was shared; "
                "`promote` can make it a policy, decision, lesson or fact."
            )
        if reason := entry.withheld_reason:
            raise UserError(f"{entry.id} is withheld ({reason}). Nothing was shared.")
        allowed = {other.id for other in entries} | draft.copies.keys()
        for giver in entry.context_givers:
            if giver.id not in allowed:
                raise UserError(
                    f"{entry.id} stands under the private entry {giver.id} "
                    f"({one_line(giver.masked(giver.text), 80)}), whose words would go with it. "
                    "Nothing was shared; share both, or move it away from that text."
                )
