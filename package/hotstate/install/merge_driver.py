"""Register our merge driver in this clone. None of it is committed, or reaches a teammate."""

import contextlib
import os
import re
import shlex

from hotstate.bundle.checkout import Checkout, find_checkout
from hotstate.bundle.context import Context, is_plugin, plugin_launcher
from hotstate.errors import UserError
from hotstate.fs.atomic import write_copy
from hotstate.fs.files import Folder
from hotstate.install import git
from hotstate.layout import BUNDLE, RETIREMENTS, SHARED_MEMORY
from hotstate.text.strings import short_hash

_ATTRIBUTES = "info/attributes"  # it overrides the tracked `merge=union`


def planned_changes(context: Context) -> dict[str, str]:
    """What `install` would change in git's own folder."""
    checkout, program = find_checkout(context.root), context.installed_program()
    if not checkout or not checkout.common or not program:
        return {}
    changes = {}
    if _stored(context, checkout) != [_command(program, checkout)]:
        changes[".git/config"] = "changed"
    if not _has_attributes(context, checkout):
        changes[f".git/{_ATTRIBUTES}"] = "changed"
    return changes


def is_registered(context: Context, programs: list[str]) -> bool:
    """Whether git would run one of `programs`. True where there can be no driver."""
    checkout = find_checkout(context.root)
    if not checkout or not checkout.common or not programs:
        return True
    commands = [[_command(program, checkout)] for program in programs]
    return _stored(context, checkout) in commands and _has_attributes(context, checkout)


def install(context: Context) -> list[str]:
    """Returns what the user should be told."""
    checkout, program = find_checkout(context.root), context.installed_program()
    if not checkout or not checkout.common or not program:
        return []
    key, command = f"merge.{_name(context, checkout)}.driver", _command(program, checkout)
    if _stored(context, checkout) != [command]:
        git.ask(context.root, "config", "--local", key, command)
    with contextlib.suppress(OSError, UserError):
        if _stored(context, checkout) == [command]:
            _write_attributes(context, checkout, wanted=True)
            return []
    return ["Git's config can't be written from here, so merges stay line by line. Run `init`."]


def uninstall(context: Context) -> None:
    checkout = find_checkout(context.root)
    if checkout and checkout.common:
        _write_attributes(context, checkout, wanted=False)
        git.ask(
            context.root,
            "config",
            "--local",
            "--remove-section",
            f"merge.{_name(context, checkout)}",
        )


def _folder_in_repository(context: Context, checkout: Checkout) -> str:
    return context.root[len(checkout.top) :].replace(os.sep, "/")


def _name(context: Context, checkout: Checkout) -> str:
    """Each package of a monorepo has its own program, and so its own driver."""
    folder = _folder_in_repository(context, checkout)
    return f"hotstate-{short_hash(folder)}" if folder else "hotstate"


def _stored(context: Context, checkout: Checkout) -> list[str]:
    key = f"merge.{_name(context, checkout)}.driver"
    return git.ask(context.root, "config", "--local", "--get", key)


def _has_attributes(context: Context, checkout: Checkout) -> bool:
    lines = (Folder(checkout.common).read_if_possible(_ATTRIBUTES) or b"").splitlines()
    return any(line.endswith(f" merge={_name(context, checkout)}".encode()) for line in lines)


def _command(program: str, checkout: Checkout) -> str:
    """Git runs it with sh, on Windows too. If our program fails, git merges as it did before."""
    launcher = shlex.quote(os.path.join(program, "run").replace(os.sep, "/"))
    if is_plugin(program):
        launcher = plugin_launcher(program, "run.sh", shlex.quote)
    elif os.path.basename(checkout.common) == ".git":  # so it survives a move of the project
        relative = os.path.relpath(os.path.join(program, "run"), checkout.common)
        launcher = (
            f'"$(git rev-parse --git-common-dir)"/{shlex.quote(relative.replace(os.sep, "/"))}'
        )
    launcher = launcher.replace("%", "%%")
    ours = f"sh {launcher} merge-driver %O %A %B %P 2>/dev/null"
    return f"{ours} || git merge-file --union %A %O %B"


def _write_attributes(context: Context, checkout: Checkout, wanted: bool) -> None:
    repository, attribute = Folder(checkout.common), f" merge={_name(context, checkout)}".encode()
    old = repository.read(_ATTRIBUTES) or b""
    kept = [line for line in old.splitlines(keepends=True) if not line.rstrip().endswith(attribute)]
    if wanted:
        # A pattern can't hold a space, and ? matches any one character.
        folder = re.sub(r"[\s*\[\\\"]", "?", _folder_in_repository(context, checkout))
        patterns = (f"{folder}/{BUNDLE}/{name}" for name in (*SHARED_MEMORY, RETIREMENTS))
        kept[:0] = [os.fsencode(pattern) + attribute + b"\n" for pattern in patterns]
    if b"".join(kept) != old:
        write_copy(repository, _ATTRIBUTES, b"".join(kept) or None)
