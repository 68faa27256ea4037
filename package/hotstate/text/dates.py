"""Dates, as YYYY-MM-DD strings in local time."""

import re
import time


def today(days_later: int = 0) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(time.time() + days_later * 86400))


def iso_date(text: str) -> str:
    """Convert a year-first date, however it is punctuated. Returns "" if `text` is not one."""
    if not text:
        return ""
    from datetime import date  # the session hook imports this module, and never needs it

    match = re.match(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)(?!\d)", text)
    try:
        return date(*map(int, match.groups())).isoformat() if match else ""
    except ValueError:
        return ""


def date_in(text: str) -> str:
    """The first year-first date in a text, or ""."""
    found = map(iso_date, re.findall(r"(?<!\d)\d{4}[-/.年]\d\d?[-/.月]\d\d?", text))
    return next(filter(None, found), "")


def add_days(day: str, days: int) -> str:
    from datetime import date, timedelta

    return (date.fromisoformat(day) + timedelta(days)).isoformat()
