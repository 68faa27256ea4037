"""The bundle's format version and settings."""

import os
import re

from hotstate.errors import UserError
from hotstate.fs.files import Folder, TextFile
from hotstate.layout import BUNDLE, MANIFEST, MANIFESTS

FORMAT = 2
OFF_VARIABLE = "HOTSTATE_OFF"
NO = ("false", "0", "no", "off")  # the ways in which people write it
NEWER = "is of a newer format than this program knows (upgrade hotstate)"


class Manifest:
    """If the bundle has two of these files, the first that names a key decides."""

    def __init__(self, files: list[bytes | None]) -> None:
        self.exists = any(data is not None for data in files)
        self.text = "\n".join(TextFile(data).text for data in files)
        version = re.match(r"\d{1,9}", self.setting("version"))
        self.format = int(version[0]) if version else None  # the major version

    @property
    def is_newer(self) -> bool:
        return (self.format or 0) > FORMAT

    @property
    def error(self) -> str:
        if self.exists and self.format is None:
            return "names no format version (init repairs it)"
        return NEWER if self.is_newer else ""

    def refuse_newer(self) -> None:
        if self.is_newer:
            raise UserError(f"{BUNDLE}/{MANIFEST} {NEWER}. Nothing was changed.")

    def setting(self, key: str) -> str:
        """The value of a key, in lowercase and without quotes. "" if it is not there."""
        for line in self.text.lower().split("\n"):
            name, _, value = line.partition("#")[0].partition("=")
            if name.strip().strip("\"'") == key:
                return value.strip().strip("\"'")
        return ""


def read_manifest(bundle: Folder) -> Manifest:
    return Manifest([bundle.read(name) for name in MANIFESTS])


def reason_for_off(bundle: Folder) -> str:
    """What has switched the hooks off, or ""."""
    if is_off_for_this_run():
        return f"{OFF_VARIABLE} is set"
    manifest = Manifest([bundle.read_if_possible(name) for name in MANIFESTS])
    return f"{MANIFEST} has enabled = false" if manifest.setting("enabled") in NO else ""


def is_off_for_this_run() -> bool:
    return os.environ.get(OFF_VARIABLE, "").strip().lower() not in ("", *NO)
