"""Random commands and hand edits against a plain model, with a fault at every file operation."""

import errno
import itertools
import os
import random
import shutil

import pytest

from hotstate.layout import KIND_FILES

OPERATIONS = ("open", "replace", "unlink", "fsync", "mkdir", "chmod")


class Crash(BaseException):
    pass


class Faults:
    """Fails one file operation. After a crash the files are put back as they were at that instant,
    since a dead process cleans nothing up."""

    def __init__(self, project, spare, monkeypatch):
        self.project, self.spare = project, spare
        self.countdown, self.crash = -1, False
        for name in OPERATIONS:
            monkeypatch.setattr(os, name, self.wrap(name, getattr(os, name)))

    def wrap(self, name, real):
        def operation(*arguments, **options):
            if name != "open" or arguments[1] & (os.O_WRONLY | os.O_RDWR):
                self.countdown -= 1
                if self.countdown == 0 and self.crash:
                    copy(self.project.bundle, self.spare)
                    raise Crash
                if self.countdown == 0:
                    raise OSError(errno.ENOSPC, "No space left on device")
            return real(*arguments, **options)

        return operation

    def run(self, command, at, crash):
        """The exit status (None after a crash), and whether the fault was reached."""
        self.countdown, self.crash = at, crash
        try:
            status = self.project.call(*command)[0]
        except Crash:
            status = None
            copy(self.spare, self.project.bundle)
        reached, self.countdown = self.countdown <= 0, -1
        return status, reached


def copy(source, target):
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(source, target, ignore=shutil.ignore_patterns("lock"))


def contents(project):
    return {name: data for name, data in project.memory().items() if data}


def observed(project):
    entries = project.json("list")["entries"]
    assert len({entry["text"] for entry in entries}) == len(entries)
    return {entry["text"]: entry["kind"] for entry in entries} | {
        "next": project.json("state")["next"]
    }


def check_promises(project, ever_saved):
    note, listing = project.note(), project.json("list", "--all")
    assert len(note.encode()) <= 4096, "bounded"
    assert listing["unread"] == {}, "no torn file"
    assert "written by hand" not in note, "no torn note"
    shown = [e["text"] for e in listing["entries"] if not e["held"] and e["kind"] != "candidate"]
    for text in ever_saved:
        assert (text.split()[0] in note) == (text in shown), "always from the files"
    if any(entry["held"] == "conflict" for entry in listing["entries"]):
        assert "conflict" in note, "never silent"
    kept = {entry["text"] for entry in listing["entries"]}
    journal = project.file("journal.jsonl")
    history = journal.read_text(encoding="utf-8") if journal.exists() else ""
    assert all(text in kept or text.split()[0] in history for text in ever_saved), "nothing lost"
    return kept


def next_command(generator, model, text, history):
    """A command, and what the memory must be after it."""
    texts, kind = sorted(set(model) - {"next"}), generator.choice(list(KIND_FILES))
    choices = [
        (["remember", kind, text], model | {text: kind}),
        (["state", "--next", "S" + text[1:]], model | {"next": "S" + text[1:]}),
    ]
    if texts:
        old = generator.choice(texts)
        new_kind = model[old] if kind == "candidate" else kind  # a candidate replaces no other kind
        rest = {key: value for key, value in model.items() if key != old}
        choices += [
            (["remember", new_kind, text, "--replaces", old], rest | {text: new_kind}),
            (["edit", old, "--text", text], rest | {text: model[old]}),
            (["forget", old], rest),
        ]
        choices += [(["promote", old, kind], model | {old: kind})] * (kind != model[old])
    return generator.choice(choices + [(["undo"], history[-1])] * 2 if history else choices)


@pytest.mark.parametrize(
    ("seed", "steps"), [(1, 7), *(pytest.param(n, 14, marks=pytest.mark.slow) for n in (0, 1))]
)
def test_every_promise_holds_after_every_step_and_every_fault(
    project, tmp_path, monkeypatch, seed, steps
):
    generator, faults = random.Random(seed), Faults(project, tmp_path / "crashed", monkeypatch)
    model, history, ever_saved, injected = {"next": ""}, [], set(), 0
    for step in range(steps):
        text = f"E{step:02}x " + generator.choice(["plain", "日本語", "two\n```\nlines\n```"])
        if generator.random() < 0.2 and "\n" not in text:
            project.append("fact", f"- {text}\n")
            model, history = model | {text: "fact"}, []
            shutil.rmtree(project.bundle / "runtime", ignore_errors=True)
        else:
            command, expected = next_command(generator, model, text, history)
            before = contents(project)
            copy(project.bundle, tmp_path / "before")
            for at, crash in ((at, c) for at in itertools.count(1) for c in (False, True)):
                copy(tmp_path / "before", project.bundle)
                status, reached = faults.run(command, at, crash)
                kept = check_promises(project, ever_saved)
                if status == 0:
                    assert observed(project) == expected
                elif status is None:
                    assert set(model) & set(expected) - {"next"} <= kept
                else:
                    assert contents(project) == before
                if not reached:
                    break
                injected += 1
            assert status == 0
            history = history[:-1] if command == ["undo"] else [*history, model]
            model = expected
        ever_saved |= set(model) - {"next"}
        assert observed(project) == model
        check_promises(project, ever_saved)
    assert injected > 100
