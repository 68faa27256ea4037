"""Decide which task a save is about. A task belongs to the chat that saved it or took it over."""

from collections.abc import Sequence
from dataclasses import dataclass

from hotstate.bundle.tasks import NO_TASK, Stamp, choose_workstream, new_task_name, stamp_of
from hotstate.commands.common.result import brief
from hotstate.errors import UserError
from hotstate.layout import DEFAULT_WORKSTREAM
from hotstate.memory.draft import Draft
from hotstate.memory.state import State, unboxed
from hotstate.memory.store import matching
from hotstate.memory.tasks import give_up_name, leave, open_tasks, start_task
from hotstate.search.similar import is_same_task
from hotstate.text.words import text_key

NEW, SAME = "new", "same"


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

    @property
    def subject(self) -> str:
        return next(filter(None, [self.objective, self.next, self.work, *self.todo]), "")


def choose_task(draft: Draft, request: Request) -> tuple[State, str | None]:
    """The task to change; and NEW or SAME, if that had to be decided."""
    state = draft.state(choose_workstream(draft.snapshot, request.workstream))
    stamp = stamp_of(draft.snapshot, state.workstream)
    if request.resume:
        resumed = _resume(draft, state, stamp, request.resume)
        its_stamp = stamp_of(draft.snapshot, resumed.workstream)
        if resumed.workstream == state.workstream or its_stamp.has(draft.context.chat_key):
            _check_not_the_parents(draft, resumed, its_stamp, request)
        return resumed, None
    saved, objective = state.view(), (request.objective or "").strip()
    has_new_objective = objective and text_key(objective) != text_key(saved.objective)
    if request.task == SAME or not (has_new_objective or request.task == NEW):
        _check_not_the_parents(draft, state, stamp, request)
        if state.workstream == NO_TASK and request.subject:
            state = start_task(draft, request.subject)
        return state, SAME if has_new_objective else None
    if not request.task and _is_own(draft, stamp, request) and _continues(state, request):
        if saved.objective:
            draft.notices.append(
                "Taken as the same task in new words, so its progress is kept. "
                "If it is another task: `undo`, then save again with `--task new`."
            )
        return state, SAME
    if not (request.task or request.workstream) and (earlier := _parked_with(draft, objective)):
        return _resume(draft, state, stamp, earlier), None
    if not request.task and saved.subject:
        draft.notices.append(
            "Taken as a new task, so it starts clean. "
            "If it is the same task: `undo`, then save again with `--task same`."
        )
    return _start_beside(draft, state, stamp, request), NEW


def _is_own(draft: Draft, stamp: Stamp, request: Request) -> bool:
    """Whether words may decide about it. They never decide between two chats."""
    context = draft.context
    if stamp.has_other_chat(context.caller):
        return False
    return not context.caller or stamp.has(context.caller) or request.workstream is not None


def _continues(state: State, request: Request) -> bool:
    items = {text_key(unboxed(entry.text)) for entry in state.section("todo")}
    if any(matching(state.section("todo"), fragment) for fragment in request.done):
        return True
    if not state.is_open():
        return False
    if len(items & set(map(text_key, request.todo))) > max(1, len(items) // 2):
        return True
    saved = state.view()
    return not saved.objective or is_same_task(request.objective or "", saved)


def _check_not_the_parents(draft: Draft, state: State, stamp: Stamp, request: Request) -> None:
    context = draft.context
    is_parents = context.subagent and not stamp.has(context.caller) and state.is_open()
    if is_parents and request.workstream is None:
        raise UserError(
            "That is the task of the chat that started you, so nothing was changed. Report to "
            "that chat instead. If you were told to change it, add "
            f"`--workstream {state.workstream}`."
        )


def _parked_with(draft: Draft, objective: str) -> str:
    for name, stamp in open_tasks(draft).items():
        is_same = text_key(draft.state(name).view().objective) == text_key(objective)
        if is_same and stamp.is_parked and not stamp.chats:
            return name
    return ""


def _resume(draft: Draft, state: State, stamp: Stamp, wanted: str) -> State:
    """The first words of its objective name a task too."""
    known = list(open_tasks(draft))
    names = {new_task_name([], draft.state(name).view().subject): name for name in known[::-1]}
    name = choose_workstream(draft.snapshot, wanted)
    name = name if name in known else names.get(name, "")
    if not name:
        listed = ", ".join(known[:20]) or "none"
        raise UserError(f"No open task is named {wanted[:60]!r}. The open tasks are: {listed}.")
    if name != state.workstream:
        _set_aside(draft, state, stamp)
    draft.notices.append(f"Took up the task {name}, with its progress.")
    return draft.state(name)


def _start_beside(draft: Draft, state: State, stamp: Stamp, request: Request) -> State:
    """A task that is asked for by name keeps that name. Otherwise no task ever moves."""
    name, is_own = state.workstream, not stamp.has_other_chat(draft.context.caller)
    if state.is_open() and request.workstream is not None:
        _say_parked(draft, state, give_up_name(draft, state))
    elif state.is_open():
        _set_aside(draft, state, stamp)
        name = ""
    elif state.todos(done=True) and (is_own or request.workstream is not None):
        # All of it was done, but nobody said --finish.
        draft.add_event("finished", state=state.view().to_json())
        if request.workstream is None and name != DEFAULT_WORKSTREAM:
            state.document.replace_lines([])
            name = ""
    elif state.todos(done=True):
        name = ""
    return start_task(draft, request.subject, name)


def _set_aside(draft: Draft, state: State, stamp: Stamp) -> None:
    """Only one's own task is parked. Any other is not touched."""
    caller = draft.context.caller
    is_own = stamp.has(caller) if caller else not stamp.chats
    if state.is_open() and is_own:
        if not caller:  # a chat's pointer moves when it takes the next task over
            leave(draft, state.workstream)
        _say_parked(draft, state, state.workstream)


def _say_parked(draft: Draft, state: State, name: str) -> None:
    draft.add_event("parked", id=name)
    draft.notices.append(
        f"Parked the earlier task ({brief(state.view().subject, 60)}). "
        f"Take it up with `state --resume {name}`."
    )
