"""Text that the user gives in a file or on stdin."""

from hotstate.errors import UserError
from hotstate.fs.text_file import UNDECODABLE, TextFile


def read_input(path: str, limit: int) -> TextFile:
    """`path` is - for stdin."""
    is_stdin = path == "-"
    name = "stdin" if is_stdin else path
    try:
        with open(0 if is_stdin else path, "rb", closefd=not is_stdin) as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise UserError(f"Can't read {name} ({error.strerror}). Check the path.") from error
    if len(data) > limit:
        raise UserError(f"{name} is over the limit of {limit >> 20} MB. Split it.")
    decoded = TextFile(data)
    if not decoded.encoding:
        raise UserError(f"{name} {UNDECODABLE}. Nothing was saved.")
    return decoded
