"""Dates, as YYYY-MM-DD strings in local time."""

import re
import time
from functools import lru_cache


def today(days_later: int = 0) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(time.time() + days_later * 86400))


@lru_cache(4096)
def iso_date(text: str) -> str:
    """Convert a year-first date, however it is punctuated. Returns "" if `text` is not one.

    It does not use `datetime`, whose import alone is a twentieth of a hook in Python 3.11.
    """
    match = re.match(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)(?!\d)", text) if text else None
    if not match:
        return ""
    year, month, day = map(int, match.groups())
    is_leap_year = year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
    days_in_month = (31, 29 if is_leap_year else 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
    exists = year >= 1 and 1 <= month <= 12 and 1 <= day <= days_in_month[month - 1]
    return f"{year:04}-{month:02}-{day:02}" if exists else ""


def date_in(text: str) -> str:
    """The first year-first date in a text, or ""."""
    found = re.findall(r"(?<!\d)\d{4}[-/.年]\d\d?[-/.月]\d\d?", text) if text else ()
    return next(filter(None, map(iso_date, found)), "")


def add_days(day: str, days: int) -> str:
    from datetime import date, timedelta

    return (date.fromisoformat(day) + timedelta(days)).isoformat()
