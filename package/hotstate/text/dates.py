"""Dates, as YYYY-MM-DD strings in local time."""

import re
import time


def today() -> str:
    return time.strftime("%Y-%m-%d")


def iso_date(text: str) -> str:
    """Convert a year-first date, however it is punctuated. Returns "" if `text` is not one."""
    if not text:
        return ""
    match = re.match(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)(?!\d)", text)
    if not match:
        return ""
    year, month, day = map(int, match.groups())
    return f"{year:04}-{month:02}-{day:02}" if 1 <= month <= 12 and 1 <= day <= 31 else ""


def add_days(day: str, days: int) -> str:
    from datetime import date, timedelta  # hooks import this module, and never need it

    return (date.fromisoformat(day) + timedelta(days)).isoformat()
