"""What every layer shares: the errors that users see, and the type of a JSON object."""

# Importing `typing` would cost a hook a third of its running time.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Data = dict[str, Any]
else:
    Data = dict


class Refusal(Exception):
    """Something that was not done. The message names the cause and the next step."""

    exit_code = 1


class WrongUsage(Refusal):
    exit_code = 2


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"
