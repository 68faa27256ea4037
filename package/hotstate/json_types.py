"""The type of a JSON object, without importing `typing`, which would slow every hook by a fifth."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Data = dict[str, Any]
else:
    Data = dict
