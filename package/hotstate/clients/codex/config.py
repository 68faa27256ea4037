"""Reading Codex's `config.toml`, which hotstate never writes."""

import os

from hotstate.clients.values import table_at
from hotstate.errors import UserError
from hotstate.fs.files import read_text
from hotstate.json_types import JsonObject


def read_config(folder: str) -> JsonObject:
    import tomllib  # it would take a third of a tool hook's time

    path = os.path.join(folder, "config.toml")
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML ({error}).") from None


def is_trusted(user: JsonObject, folders: list[str]) -> bool:
    """The first of `folders` that the user's config has an answer for decides."""
    projects = {same_path(key): value for key, value in table_at(user, "projects").items()}
    levels = (table_at(projects, same_path(folder)).get("trust_level") for folder in folders)
    return next(filter(None, levels), None) == "trusted"


def same_path(path: str) -> str:
    """Codex keys trust by the path that it was started with, which may lead through a link."""
    return os.path.normcase(os.path.realpath(path.removeprefix("\\\\?\\").replace("\0", "")))
