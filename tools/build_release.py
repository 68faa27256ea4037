"""Audit, then write the installation ZIP and SHA256SUMS.txt to dist/.

The bytes depend on the files' text alone: not on the folder, the time, line ends or zlib.
"""

import io
import sys
import zipfile
from pathlib import Path

from checkout import ROOT
from hotstate import __version__
from hotstate.install.program import checksum_list
from release_audit import MARKETPLACE, audit, shipped

INNER_SUMS, OUTER_SUMS = "PACKAGE_SHA256SUMS.txt", "SHA256SUMS.txt"
SERVER_LAUNCHER = "hotstate/template/mcp"  # the clients run it without a shell
TOP = f"hotstate-{__version__}"


def pack(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            # Stored, not deflated: zlib and zlib-ng compress the same input differently.
            member = zipfile.ZipInfo(f"{TOP}/{name}", date_time=(2020, 1, 1, 0, 0, 0))
            mode = 0o100755 if name == SERVER_LAUNCHER else 0o100644
            member.create_system, member.external_attr = 3, mode << 16
            archive.writestr(member, files[name])
    return buffer.getvalue()


def build(root: Path) -> int:
    dist = root / "dist"
    for old in [*dist.glob("hotstate-*.zip"), *dist.glob(OUTER_SUMS)]:
        old.unlink()
    if problems := audit(root):
        print(*problems, "The audit failed. No ZIP was written.", sep="\n", file=sys.stderr)
        return 1
    files = {
        name.removeprefix("package/"): (root / name).read_bytes().replace(b"\r\n", b"\n")
        for name in shipped(root)
    }
    # In the ZIP the contents of package/ are at the top, so that is where the plugin is.
    files[MARKETPLACE] = files[MARKETPLACE].replace(b'"./package"', b'"./"')
    name, data = f"{TOP}.zip", pack(files | {INNER_SUMS: checksum_list(files)})
    dist.mkdir(exist_ok=True)
    (dist / name).write_bytes(data)
    (dist / OUTER_SUMS).write_bytes(checksum_list({name: data}))
    print(f"Wrote dist/{name} ({len(files) + 1} files) and dist/{OUTER_SUMS}.")
    return 0


if __name__ == "__main__":
    sys.exit(__doc__ if sys.argv[1:] else build(ROOT))
