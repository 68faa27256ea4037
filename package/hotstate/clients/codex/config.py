"""Reading Codex's `config.toml`, which hotstate never writes."""

import os
import tomllib

from hotstate.clients.values import value_at
from hotstate.errors import UserError
from hotstate.fs.files import read_text
from hotstate.json_types import JsonObject


def read_config(folder: str) -> JsonObject:
    path = os.path.join(folder, "config.toml")
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML ({error}).") from None


def table(config: JsonObject, *keys: str) -> JsonObject:
    found = value_at(config, *keys)
    return found if isinstance(found, dict) else {}


def is_trusted(user: JsonObject, folders: list[str]) -> bool:
    """The first of `folders` that the user's config has an answer for decides."""
    projects = {same_path(key): value for key, value in table(user, "projects").items()}
    levels = (table(projects, same_path(folder)).get("trust_level") for folder in folders)
    return next(filter(None, levels), None) == "trusted"


def same_path(path: str) -> str:
    """Codex keys trust by the path that it was started with, which may lead through a link."""
    return os.path.normcase(os.path.realpath(path.removeprefix("\\\\?\\").replace("\0", "")))
