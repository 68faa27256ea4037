"""Packagers that don't read the bundle's own `.gitignore`, and the lines that keep it from them."""

import glob
import os

from hotstate.bundle.checkout import ancestors, find_checkout
from hotstate.fs.files import TextFile, is_within, read_file
from hotstate.install.plan import Plan
from hotstate.layout import BUNDLE

_DOCKER_FILES = ("Dockerfile*", "*.Dockerfile", "*.dockerfile", "Containerfile*")
_GIT_COPY = ".git/hotstate"
_COMMENT = "# hotstate's private memory"


class Gap:
    """An ignore file, and the patterns that it lacks."""

    def __init__(self, packager: str, path: str, patterns: list[str]) -> None:
        self.packager, self.path, self.patterns = packager, path, patterns


def find_gaps(project: str) -> list[Gap]:
    """A package of a monorepo is also built from the folders above it."""
    checkout = find_checkout(project)
    top = checkout.top if checkout else project
    folders = [folder for folder in ancestors(project) if is_within(folder, top)]
    gaps: dict[str, Gap] = {}
    for depth, folder in enumerate(folders):
        if _may_use_hatchling(_read(os.path.join(folder, "pyproject.toml"))):
            # It reads only the nearest file, so a new one would hide any that is further up.
            paths = [os.path.join(above, ".gitignore") for above in folders[depth:]]
            path = next(filter(os.path.exists, paths), paths[-1])
            gaps[path] = Gap("hatchling", path, [f"{BUNDLE}/"])
        has_git = os.path.lexists(os.path.join(folder, ".git"))
        for path in _docker_ignore_files(folder):
            gaps[path] = Gap("Docker", path, [f"**/{BUNDLE}", *[_GIT_COPY] * has_git])
    for gap in gaps.values():
        lines = {_plain(line) for line in TextFile(_read(gap.path)).text.split("\n")}
        lines |= {_GIT_COPY} if ".git" in lines else set()
        gap.patterns = [pattern for pattern in gap.patterns if _plain(pattern) not in lines]
    return [gap for gap in gaps.values() if gap.patterns]


def close_gaps(project: str) -> Plan:
    """The plan's root is the repository's, because an ignore file may be above the project."""
    checkout = find_checkout(project)
    plan = Plan(checkout.top if checkout else project)
    for gap in find_gaps(project):
        name = os.path.relpath(gap.path, plan.root).replace(os.sep, "/")
        file = plan.read_text(name)
        if not file.is_utf8 or os.path.islink(gap.path):
            plan.notices.append(f"Warning: add {gap.patterns[0]} to {name} by hand.")
            continue
        end = "\r\n" if "\r\n" in file.raw_text else "\n"
        joint = end if file.text and not file.text.endswith("\n") else ""
        plan.write(
            name, file.encode(file.raw_text + joint + end.join([_COMMENT, *gap.patterns, ""]))
        )
        plan.notices.append(f"{gap.packager} would pack {BUNDLE}/, so {name} must list it.")
    return plan


def _may_use_hatchling(pyproject: bytes) -> bool:
    """Hatch also builds a project that names no backend with it."""
    names_no_backend = b"[project]" in pyproject and b"build-backend" not in pyproject
    return b"hatchling" in pyproject or names_no_backend


def _docker_ignore_files(folder: str) -> list[str]:
    """A Dockerfile in a folder below is often built from here. It may have its own ignore file."""
    patterns = [f"{below}{name}" for below in ("", "*/", ".*/") for name in _DOCKER_FILES]
    found = [name for pattern in patterns for name in glob.glob(pattern, root_dir=folder)]
    names = [name for name in found if name.endswith(".dockerignore")]
    names += glob.glob(".containerignore", root_dir=folder)
    return [os.path.join(folder, name) for name in (".dockerignore", *names) if found]


def _read(path: str) -> bytes:
    return read_file(os.path.realpath(path), path) or b""


def _plain(pattern: str) -> str:
    return pattern.strip().removeprefix("**/").removesuffix("/**").strip("/")
