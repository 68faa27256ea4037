"""The options of `state`."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Request:
    objective: str | None = None
    work: str | None = None
    next: str | None = None
    todo: Sequence[str] = ()
    done: Sequence[str] = ()
    finish: bool = False
    check: bool = False
    task: str | None = None
    resume: str | None = None
    workstream: str | None = None
    allow_secret: bool = False

    @property
    def texts(self) -> dict[str, str]:
        """The sections that are given a new text."""
        given = {"objective": self.objective, "work": self.work, "next": self.next}
        return {field: text for field, text in given.items() if text is not None}

    @property
    def has_changes(self) -> bool:
        return any((self.texts, self.todo, self.done, self.finish, self.resume, self.task))
