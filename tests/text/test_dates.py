from datetime import date
from itertools import product

import pytest

from hotstate.text.dates import iso_date


def test_a_date_exists_exactly_when_the_calendar_has_it():
    years = (0, 1, 999, 1900, 2000, 2024, 2026, 2100, 9999)
    for year, month, day in product(years, range(14), range(33)):
        try:
            expected = date(year, month, day).isoformat()
        except ValueError:
            expected = ""
        assert iso_date(f"{year:04}-{month}-{day}") == expected


@pytest.mark.parametrize("text", ["2026/3/5", "2026.03.05 10:00", "2026年3月5日", "２０２６-３-５"])
def test_a_date_is_read_however_it_is_written(text):
    assert iso_date(text) == "2026-03-05"
