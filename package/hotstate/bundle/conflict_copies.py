"""The copies that a sync client leaves beside a file when two machines changed it."""

_MARKS = ("conflict", "konflikt", "conflit", "競合", "-desktop-", "-laptop-", "macbook")


def find_conflict_copies(names: list[str], originals: list[str]) -> dict[str, str]:
    """Each such copy among `names`, with the file that it is a copy of."""
    copies = {}
    for original in sorted(originals, key=len, reverse=True):
        stem = original.removesuffix(".md")
        for name in names:
            if name.startswith(stem) and name.endswith(".md") and name != original:
                added = name[len(stem) : -len(".md")].lower()
                if _is_added_by_sync(added, is_state=name.startswith("state/")):
                    copies[name] = original
    return copies


def _is_added_by_sync(added: str, is_state: bool) -> bool:
    """As in "policy (conflicted copy)", "current 2" and "facts.sync-conflict-2026"."""
    if added.startswith((" (", "(", ".sync-conflict", "-desktop-", "-laptop-")):
        return True
    if added.startswith(" ") and added.strip().isdecimal():
        return True
    # We name a workstream with dashes, and its task may be about conflicts.
    return (added.startswith(" ") or not is_state) and any(mark in added for mark in _MARKS)
