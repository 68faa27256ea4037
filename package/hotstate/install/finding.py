"""What `doctor` reports. A finding holds no memory text, so it can go in a bug report."""

from hotstate.json_types import JsonObject


def ok(check: str, message: str) -> JsonObject:
    return {"level": "ok", "check": check, "message": message, "fix": None}


def warning(check: str, message: str, fix: str) -> JsonObject:
    return {"level": "warning", "check": check, "message": message, "fix": fix}


def failure(check: str, message: str, fix: str) -> JsonObject:
    return {"level": "FAIL", "check": check, "message": message, "fix": fix}
