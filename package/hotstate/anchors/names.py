"""The words of an entry that may be a path, or a name in the project's code."""

import re

from hotstate.text.names import is_path, unusual_paths

# Where a name is looked for: only among the paths, also in manifests, or also in all code.
IN_PATHS, IN_MANIFESTS, IN_CODE = "paths", "manifests", "code"
_MOST_NAMES = 40
_CODE = r"(?s)```.*?(?:```|\Z)|`[^`\n]+`"
_TOKEN = r"(?a)[\w.@*/+-]+"  # ASCII only, so that a name ends where Japanese text goes on
_RUNNERS = ("make", "just", "rake", "task", "npm", "pnpm", "yarn", "bun", "mise", "deno")


def names_in(text: str) -> dict[str, str]:
    """Each name, with where to look for it."""
    if "://" in text:
        text = re.sub(r"(?a)\w{1,20}://[!-_a-~]*", " ", text)
    pieces = re.findall(_CODE, text) if "`" in text else []
    found: dict[str, str] = {}
    for piece in pieces:
        found |= _names_in_code(piece.strip("`").strip(), is_span=not piece.startswith("```"))
    for token in _tokens(text):
        if _is_identifier(token) or _is_flag(token):
            found.setdefault(token, IN_CODE)
        elif _is_version(token):
            found.setdefault(token, IN_MANIFESTS)
        elif "/" in token or is_path(token):
            found.setdefault(_as_path(token), IN_PATHS)
    for path in unusual_paths(text).values():
        if "/" in path:
            found.setdefault(_as_path(path), IN_PATHS)
    names = [name for name in found if any(map(str.isalnum, name))]
    return {name: found[name] for name in names[:_MOST_NAMES]}


def _names_in_code(code: str, is_span: bool) -> dict[str, str]:
    found: dict[str, str] = {}
    if is_span and 4 <= len(code) <= 200 and not code.isalpha():
        if len(code) <= 60 and code.isascii() and not set(code) & set(" *\\"):
            name = code.removesuffix("()").removeprefix("./")
            found[name] = IN_MANIFESTS if _is_version(code) else IN_CODE
        elif is_path(code):
            found[_as_path(code)] = IN_PATHS
    for line in code.split("\n"):
        if target := _target([word for word in line.split() if word not in ("$", "run")]):
            found[target] = IN_MANIFESTS
    for token in _tokens(code):
        if token.isalnum() and token[0].isupper() and not token[1:].islower() and len(token) > 4:
            found[token] = IN_CODE
        elif token.endswith("file"):  # such as Makefile
            found.setdefault(token, IN_PATHS)
    return found


def _tokens(text: str) -> list[str]:
    """A dotted name also gives its parts, as `db.load_all` gives `load_all`."""
    tokens = [token.rstrip(".") for token in re.findall(_TOKEN, text.replace("\\", "/"))]
    tokens = [token if "/" in token else token.strip("*") for token in tokens]  # without bold
    dotted = [token for token in tokens if "." in token and "/" not in token and not is_path(token)]
    return list(filter(None, tokens + [part for token in dotted for part in token.split(".")]))


def _target(words: list[str]) -> str:
    """The task in a command such as `make lint`."""
    is_task = len(words) > 1 and words[0] in _RUNNERS and words[1][0].isalpha()
    return words[1] if is_task and words[1].isascii() else ""


def _as_path(word: str) -> str:
    """A pattern gives its folder."""
    word = word.replace("\\", "/").removeprefix("**").removesuffix("**").removeprefix("./")
    return word.partition("*")[0].rpartition("/")[0] + "/" if "*" in word else word


def _is_identifier(token: str) -> bool:
    is_snake_case = "_" in token.strip("_")
    is_camel_case = token[0].islower() and not token.islower()
    return len(token) >= 5 and token.isidentifier() and (is_snake_case or is_camel_case)


def _is_flag(token: str) -> bool:
    return token.startswith("--") and token[2:3].isalpha() and len(token) > 4


def _is_version(token: str) -> bool:
    """Such as 3.12, v1.2.0 or node-20.1."""
    parts = token.rpartition("-")[2].removeprefix("v").split(".")
    return len(parts) > 1 and all(map(str.isdecimal, parts))
