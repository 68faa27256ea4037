"""The type of a JSON object, without importing `typing`, which would slow every hook by a fifth."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    JsonObject = dict[str, Any]
else:
    JsonObject = dict
