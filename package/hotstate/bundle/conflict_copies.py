"""The copies that a sync client leaves when two computers changed one file."""

import re

_WORD = "conflict|konflikt|conflit|conflitto|競合|冲突|衝突|충돌|конфликт"
# What each client adds to the name, before its extension.
_ENDINGS = (
    rf" ?[(\[][^()]*(?i:{_WORD}).*[)\]]",  # Dropbox, Nextcloud, Seafile, pCloud, Proton Drive
    r"\.sync-conflict-\d{8}-\d{6}(?:-\w+)?",  # Syncthing
    r"_conflict-\d{8}-\d{6}|_.+_Conflict(?:_\d+)?|\.[Cc]onflict\d*",  # ownCloud, Synology, Resilio
    r" \d{1,2}| ?\(\d{1,2}\)",  # iCloud, Google Drive
    r" \(\S+@\S+(?: \d+)?\)",  # Box
    r"-(?:DESKTOP|LAPTOP|WIN)-[A-Z0-9-]+|-[A-Z0-9-]+-PC",  # OneDrive adds the computer's name
    r"-.*(?:MacBook|iMac|Mac.mini).*",
)


def _original_of(name: str, originals: set[str]) -> str:
    """The file among `originals` that `name` is a conflict copy of, or ""."""
    stem = name.removesuffix(".md")
    cuts = (at for at, character in enumerate(stem) if character in " ([._-")
    for at in cuts if stem != name else ():
        if f"{stem[:at]}.md" in originals and re.fullmatch("|".join(_ENDINGS), stem[at:]):
            return f"{stem[:at]}.md"
    return ""


def find_conflict_copies(names: list[str], originals: list[str]) -> dict[str, str]:
    """Each such copy among `names`, with the file that it is a copy of."""
    known = set(originals)
    # Our own names have only small letters, digits and dashes, and most names are ours.
    suspects = (n for n in names if n != n.lower() or " " in n or "(" in n or "conflict" in n)
    return {name: original for name in suspects if (original := _original_of(name, known))}
