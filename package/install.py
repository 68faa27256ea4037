"""Install hotstate into a project.

usage: python install.py PROJECT [--host codex|claude|opencode|copilot] [--minimal] [--mcp]
                                 [--recall] [--cues] [--remind] [--dry-run] [--json]
       python install.py --demo      try it in a scratch project, which is then removed
"""

# Old Pythons must get as far as the version check, so this file keeps to syntax that they know.
import hashlib
import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
SUMS = "PACKAGE_SHA256SUMS.txt"


def damaged_files():
    # type: () -> list[str]
    """The files of an unpacked release that are not as its checksum list has them."""
    if not os.path.exists(os.path.join(HERE, SUMS)):
        is_release = os.path.exists(os.path.join(HERE, "START_HERE.md"))
        return [SUMS] if is_release else []  # a source checkout has no list
    with open(os.path.join(HERE, SUMS), encoding="utf-8", errors="replace") as rows:
        listed = {row[66:].strip(): row[:64] for row in rows if row.strip()}
    found = {}
    for folder, _, names in os.walk(HERE):
        for path in (os.path.join(folder, name) for name in names):
            name = os.path.relpath(path, HERE).replace(os.sep, "/")
            if name in listed or (name.startswith("hotstate/") and name.endswith(".py")):
                with open(path, "rb") as file:
                    found[name] = hashlib.sha256(file.read()).hexdigest()
    return sorted(name for name in set(found) | set(listed) if found.get(name) != listed.get(name))


def main(arguments):
    # type: (list[str]) -> int
    if sys.hexversion < 0x030B0000:
        sys.exit(
            "hotstate needs Python 3.11 or later; this is " + sys.version.split()[0] + ". "
            "Nothing was changed. Run install.py with a newer Python."
        )
    damaged = damaged_files()
    if damaged:
        sys.exit(
            "This release does not match its checksums: " + ", ".join(damaged[:5]) + ". "
            "Nothing was changed. Download and unpack the ZIP again."
        )
    sys.dont_write_bytecode = True
    sys.path.insert(0, HERE)
    from hotstate.cli import main as cli

    if arguments == ["--demo"]:
        from hotstate.cli import demo

        return demo.main()
    folders = [
        at
        for at, word in enumerate(arguments)
        if not word.startswith("-") and (at == 0 or arguments[at - 1] != "--host")
    ]
    if len(folders) != 1:
        print(__doc__)
        return 0 if arguments in (["-h"], ["--help"]) else 2
    arguments.insert(folders[0], "-C")
    arguments.insert(0, "init")
    return cli.main(arguments)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
