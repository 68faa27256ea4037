"""Packagers that don't read the bundle's own `.gitignore`, and the lines that keep it from them."""

import contextlib
import glob
import json
import os
from dataclasses import dataclass

from hotstate.bundle.checkout import folders_up_to_top
from hotstate.bundle.mirror import MIRRORS
from hotstate.fs.files import read_text
from hotstate.install.plan import Plan
from hotstate.layout import BUNDLE

_DOCKER_FILES = ("Dockerfile*", "*.Dockerfile", "*.dockerfile", "Containerfile*")
_MIRRORS = f".git/{MIRRORS}"
# Each of these tools packs or uploads the whole folder, except what its own file lists.
_IGNORE_FILES = {
    ".vscodeignore": "vsce",
    ".helmignore": "Helm",
    ".gcloudignore": "gcloud",
    ".vercelignore": "Vercel",
}
_COMMENT = "# hotstate's private memory"


@dataclass
class Gap:
    packager: str
    path: str  # of an ignore file
    patterns: list[str]  # those that it lacks


def find_gaps(project: str) -> list[Gap]:
    """A package of a monorepo is also built from the folders above it."""
    folders = folders_up_to_top(project)
    gaps: dict[str, Gap] = {}
    for depth, folder in enumerate(folders):
        settings = read_text(os.path.join(folder, "pyproject.toml"))
        # Hatch also builds a project that names no backend with it.
        if "hatchling" in settings or ("[project]" in settings and "build-backend" not in settings):
            # It reads only the nearest file, so a new one would hide any that is further up.
            paths = [os.path.join(above, ".gitignore") for above in folders[depth:]]
            path = next(filter(os.path.exists, paths), paths[-1])
            gaps[path] = Gap("hatchling", path, [f"{BUNDLE}/"])
        mirrors = [_MIRRORS] if os.path.lexists(os.path.join(folder, ".git")) else []
        bundle = os.path.relpath(os.path.join(project, BUNDLE), folder).replace(os.sep, "/")
        for name in _own_ignore_files(folder):
            path = os.path.join(folder, name)
            gaps[path] = Gap(_IGNORE_FILES[name], path, [f"{bundle}/"])
            if name in (".helmignore", ".gcloudignore"):  # the others never pack .git
                gaps[path].patterns += mirrors
        for path in _docker_ignore_files(folder):
            gaps[path] = Gap("Docker", path, [f"**/{BUNDLE}", *mirrors])
    for gap in gaps.values():
        lines = {_plain(line) for line in read_text(gap.path).split("\n")}
        lines |= {_MIRRORS} if ".git" in lines else set()
        gap.patterns = [pattern for pattern in gap.patterns if _plain(pattern) not in lines]
    return [gap for gap in gaps.values() if gap.patterns]


def close_gaps(project: str) -> Plan:
    """The plan's root is the repository's, because an ignore file may be above the project."""
    plan = Plan(folders_up_to_top(project)[-1])
    for gap in find_gaps(project):
        name = os.path.relpath(gap.path, plan.root).replace(os.sep, "/")
        file = plan.read_text(name)
        if not file.is_utf8 or os.path.islink(gap.path):
            plan.notices.append(f"Warning: add {' and '.join(gap.patterns)} to {name} by hand.")
            continue
        joint = [""] if file.text and not file.text.endswith("\n") else []
        added = file.line_end.join([*joint, _COMMENT, *gap.patterns, ""])
        plan.write(name, file.encode(file.raw_text + added))
        plan.notices.append(
            f"{gap.packager} would pack your private memory, so {name} must list it."
        )
    return plan


def _own_ignore_files(folder: str) -> list[str]:
    """Those that the folder has, and those that its chart or extension needs."""
    names = [name for name in _IGNORE_FILES if os.path.exists(os.path.join(folder, name))]
    if os.path.exists(os.path.join(folder, "Chart.yaml")):
        names.append(".helmignore")
    text = read_text(os.path.join(folder, "package.json"))
    with contextlib.suppress(ValueError, TypeError):  # vsce can't read such a file either
        manifest = dict(json.loads(text))
        if "vscode" in manifest.get("engines", ()) and "files" not in manifest:  # it refuses both
            names.append(".vscodeignore")
    return names


def _docker_ignore_files(folder: str) -> list[str]:
    """A Dockerfile in a folder below is often built from here. It may have its own ignore file."""
    patterns = [f"{below}{name}" for below in ("", "*/", ".*/") for name in _DOCKER_FILES]
    found = [name for pattern in patterns for name in glob.glob(pattern, root_dir=folder)]
    names = [name for name in found if name.endswith(".dockerignore")]
    names += glob.glob(".containerignore", root_dir=folder)
    return [os.path.join(folder, name) for name in (".dockerignore", *names) if found]


def _plain(pattern: str) -> str:
    return pattern.strip().removeprefix("**/").removesuffix("/**").strip("/")
