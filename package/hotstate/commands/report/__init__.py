"""A check-in for people: `counts.py` gathers the figures, and `render.py` words them."""

from dataclasses import dataclass

from hotstate.bundle.context import Context
from hotstate.commands.common.result import Result
from hotstate.commands.common.validation import checked_date
from hotstate.commands.report.counts import Counts, count_window
from hotstate.commands.report.render import render
from hotstate.errors import UsageError
from hotstate.json_types import JsonObject
from hotstate.text.dates import add_days, today


@dataclass(frozen=True)
class Report(Result):
    counts: Counts
    layout: str

    def to_json(self) -> JsonObject:
        return self.counts.to_json() | {"format": self.layout}

    def describe(self) -> str:
        return render(self.counts, self.layout)


def run(
    context: Context, days: int = 1, until: str | None = None, layout: str = "", output: str = ""
) -> Report:
    """The command line writes the result to `output`. Here it only sets the default layout."""
    last = checked_date(until) if until else today()
    if not 1 <= days <= 36500 or last < "1970":
        raise UsageError("Give --days from 1 to 36500, and a --date from 1970 on.")
    counts = count_window(context, add_days(last, 1 - days), last)
    return Report(counts, layout or ("markdown" if output else "text"))
