"""What `doctor` reports. A finding has no memory text, so it can go in a bug report."""

from dataclasses import dataclass

FAIL = "FAIL"


@dataclass(frozen=True)
class Finding:
    level: str
    check: str
    message: str
    fix: str | None = None

    def __str__(self) -> str:
        fix = f"\n{'':<8} Fix: {self.fix}" if self.fix else ""
        return f"{self.level:<8} {self.check}: {self.message}{fix}"


def ok(check: str, message: str) -> Finding:
    return Finding("ok", check, message)


def warning(check: str, message: str, fix: str) -> Finding:
    return Finding("warning", check, message, fix)


def failure(check: str, message: str, fix: str) -> Finding:
    return Finding(FAIL, check, message, fix)
