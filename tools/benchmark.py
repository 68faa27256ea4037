"""Time hotstate against floors that are measured in the same run. POSIX only.

usage: python tools/benchmark.py [speed] [plugin] [team] [history] [evidence]
                                 [search DATA.json] [cues DATA.json]

With no argument it runs the first five. Exit status 1 means that a target was missed.
"""

import json
import os
import random
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

import benchmark_cues
import benchmark_search
from checkout import ROOT
from hotstate.install.launch import shell_command
from hotstate.layout import ANCHORS, BUNDLE, JOURNAL, KIND_FILES, TEAM
from stored_hook import stored_line

RUN = "sh .codex/hooks/hotstate/run"
SIZES = (100, 10_000, 100_000)
TARGETS: dict[str, tuple[float | None, ...]] = {
    "session hook": (1.5, 1.6, None),
    "tool hook, before a command": (1.9, 3, None),
    "tool hook, after a read": (1.9, 3, None),
    "tool hook, after an error": (1.9, 3, None),
    "hook after a hand edit": (2.5, 8, None),
    "prompt hook": (2.5, 12, None),
    "search": (3, 14, None),
    "remember": (3.25, 11, None),
    "tool hook, first after a change": (None, None, None),
}
_BURIED = """- The quorum lease in the billing worker lasts 40 seconds.
- src/ledger/rounding.py must use the rules of the bank.
- LeaseExpiredError in `make soak-test` means that the clock jumped.
- Ask first. <!-- before="git push" -->
- Keep handlers small. <!-- path="src/api/**/*.py" -->
"""
_TASK = "--objective 'Measure it.' --next 'Retry the refund upload after a timeout.'"
_WORDS = (
    "billing webhook retry queue cache deploy staging token session schema index migration worker "
    "timeout invoice refund tenant locale upload parser export cron backup replica shard alert"
).split()
_FUNCTIONS = [f"get{word.title()}ById{number}" for word in _WORDS for number in range(4)]


def install(project: Path) -> None:
    project.mkdir()
    subprocess.run(["git", "init", "--quiet"], cwd=project, check=True)  # for the mirror
    command = [sys.executable, str(ROOT / "package/install.py"), str(project)]
    subprocess.run(command, check=True, capture_output=True)


class Bench:
    def __init__(self, project: Path) -> None:
        self.project = project
        self.missed = False
        self.hook_line: Callable[[str], str] = partial(stored_line, str(project))
        install(project)
        python = (project / ".codex/hooks/hotstate/python").read_text().strip()
        self.floor = f'{shlex.quote(python)} -I -S -c "import json, hashlib"'

    def once(self, line: str, stdin: str = "", expect: str = "") -> float:
        start = time.perf_counter()
        result = subprocess.run(
            shell_command(line),
            cwd=self.project,
            input=stdin.encode(),
            capture_output=True,
            check=True,
        )
        elapsed = time.perf_counter() - start
        if expect not in result.stdout.decode():
            raise RuntimeError(f"{line[-60:]} did not print {expect!r}")
        return elapsed

    def ratio(self, timed: Callable[[int], float], rounds: int) -> float:
        """Floor and command take turns, so that a busy moment slows both."""
        pairs = [(self.once(self.floor), timed(round_)) for round_ in range(rounds)]
        return statistics.median(cost / floor for floor, cost in pairs)

    def megabytes(self, line: str, stdin: str = "") -> float:
        """Peak memory, read in a small process: a child starts with its parent's peak."""
        code = (
            "import os, resource, sys; os.spawnv(os.P_WAIT, '/bin/sh', ['sh', '-c', sys.argv[1]]); "
            "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
        )
        command = [sys.executable, "-I", "-S", "-c", code, line]
        output = subprocess.check_output(command, cwd=self.project, input=stdin.encode())
        return int(output.split()[-1]) / (1e6 if sys.platform == "darwin" else 1e3)

    def report(self, what: str, value: float, unit: str, target: float | None) -> None:
        missed = target is not None and value > target
        self.missed |= missed
        goal = f"(at most {target}{', MISSED' if missed else ''})" if target else ""
        print(f"  {what:<38}{value:8.2f} {unit:<8}{goal}", flush=True)


def _name(generator: random.Random) -> str:
    """As in public agent notes, a little over half of the entries name something in the project."""
    function = generator.choice(_FUNCTIONS)
    return generator.choices([function, f"src/{function}.py", f"{function}Old"], [3, 3, 4])[0]


def sentence(generator: random.Random) -> str:
    """Common words, rare names and some Japanese, about 90 bytes."""
    words = [*generator.sample(_WORDS, 6), f"svc{generator.randrange(5000)}", "when", "the"]
    words += [_name(generator), str(generator.randrange(10**5))]
    generator.shuffle(words)
    return "The " + " ".join(words) + ("。設定を再確認する。" if generator.random() < 0.1 else ".")


def rollout_line(kind: str, **payload: object) -> str:
    record = {"timestamp": "2026-12-01T10:00:00Z", "type": kind, "payload": payload}
    return json.dumps(record, ensure_ascii=False) + "\n"


def long_chat(project: Path) -> str:
    """100 MB of turns, each with a request, 20 commands, a file change and a reply."""
    generator = random.Random(2)
    lines = [rollout_line("response_item", type="message", role="user", content="Go on. " * 30)]
    for number in range(20):
        output = " ".join(sentence(generator) for _ in range(generator.randrange(1, 40)))
        command, call = f"make part{number}", str(number)
        started = {"name": "exec_command", "arguments": json.dumps({"cmd": command})}
        ended = {"type": "CommandExecution", "id": call, "command": command, "exit_code": 0}
        lines += [
            rollout_line("response_item", type="function_call", call_id=call, **started),
            rollout_line("token_usage_record", usage={"total_tokens": number}),
            rollout_line("event_msg", type="item_completed", item=ended | {"output": output}),
            rollout_line("response_item", type="function_call_output", call_id=call, output=output),
        ]
    change = {"type": "FileChange", "status": "completed", "changes": {f"{project}/a.py": {}}}
    lines.append(rollout_line("event_msg", type="item_completed", item=change))
    lines.append(rollout_line("response_item", type="message", role="assistant", content="Done."))
    turn = "".join(lines)
    return rollout_line("session_meta", cwd=str(project)) + turn * (10**8 // len(turn) + 1)


def fill(project: Path, size: int) -> None:
    generator = random.Random(size)
    (project / "src/ledger").mkdir(parents=True)
    (project / "src/ledger/rounding.py").write_text("class LeaseExpiredError(Exception): ...\n")
    (project / "Makefile").write_text("soak-test:\n")
    for name in _FUNCTIONS:
        source = f"def {name}():\n" + "    total = add(total, next_row())\n" * 120
        (project / "src" / f"{name}.py").write_text(source)
    for number in range(size):
        kind = "policy" if number < 5 else generator.choice(("fact", "fact", "decision", "lesson"))
        added = f"2025-{1 + 12 * number // size:02}-{1 + number % 28:02}"
        with (project / BUNDLE / KIND_FILES[kind]).open("a", encoding="utf-8") as file:
            file.write(
                f'- {sentence(generator)} <!-- id={number:08x} added={added} source="user" -->\n'
            )
    with (project / BUNDLE / "canonical/facts.md").open("r+", encoding="utf-8") as file:
        text = file.read()
        file.seek(0)
        file.write(_BURIED + text)


def settle(bench: Bench) -> None:
    """A large store takes several commands to anchor. That happens once, and is not timed."""
    record = bench.project / BUNDLE / ANCHORS
    before = b""
    while record.read_bytes() != before:
        before = record.read_bytes()
        bench.once(f"{RUN} review")
    assert before.count(b'"files"') >= 40 and b'"search"' not in before
    bench.once(f"{RUN} build")


def speed(scratch: Path) -> bool:
    missed = False
    ratios: dict[str, list[float]] = {name: [] for name in TARGETS}
    for column, size in enumerate(SIZES):
        bench = Bench(scratch / f"store-{size}")
        fill(bench.project, size)
        bench.once(f"{RUN} state {_TASK}")
        settle(bench)
        floor = statistics.median(bench.once(bench.floor) for _ in range(9))
        print(f"{size:,} entries (floor {1000 * floor:.1f} ms)")
        hook = stored_line(str(bench.project))
        bench.report(
            "session hook, memory", bench.megabytes(hook, "{}"), "MB", 30 if column < 2 else None
        )
        for name, timed in _operations(bench).items():
            ratios[name].append(bench.ratio(timed, 31 if column < 2 else 5))
            bench.report(name, ratios[name][-1], "floors", TARGETS[name][column])
        if size == 10_000:
            bench.report("1,000 edits in a batch", _batch_of_edits(bench), "edits", 20)
        missed |= bench.missed
    print("Ten times as much")
    for name, measured in ratios.items():
        bench.report(f"entries: {name}", measured[2] / measured[1], "times", 10)
    missed |= documents(scratch)
    return large_project(scratch) or missed or bench.missed


def plugin(scratch: Path) -> bool:
    """The hooks of Codex's plugin, with 100 entries and in a repository that has no memory."""
    bench, home = Bench(scratch / "plugin"), scratch / "plugin-home"
    fill(bench.project, 100)
    bench.once(f"{RUN} state {_TASK}")
    settle(bench)
    python = Path((bench.project / ".codex/hooks/hotstate/python").read_text().strip())
    bench.once(f"{RUN} uninstall")
    home.mkdir()
    trust = f'[projects.{json.dumps(str(bench.project))}]\ntrust_level = "trusted"\n'
    (home / "config.toml").write_text(trust)
    variables = {"CODEX_HOME": home, "CLAUDE_PLUGIN_DATA": home / "data"}
    variables["PLUGIN_ROOT"] = ROOT / "package"
    exports = " ".join(f"{name}={shlex.quote(str(value))}" for name, value in variables.items())
    exports += f' PATH={shlex.quote(str(python.parent))}:"$PATH"'
    hooks = json.loads((ROOT / "package/hooks/codex.json").read_bytes())["hooks"]

    def hook_line(event: str) -> str:
        return f"export {exports}; {hooks[event][0]['hooks'][0]['command']}"

    bench.hook_line = hook_line
    bench.once(hook_line("UserPromptSubmit"), "{}")  # the first one compiles the program
    bench.once(f'export {exports}; sh "$PLUGIN_ROOT/hotstate/template/run.sh" build')
    print("The plugin, with 100 entries")
    operations = _operations(bench)
    for name in (*list(TARGETS)[:4], "prompt hook"):
        bench.report(name, bench.ratio(operations[name], 31), "floors", 2.5)
    shutil.rmtree(bench.project / BUNDLE)
    shutil.rmtree(bench.project / ".git/hotstate")
    print("The plugin, with no memory")
    for event in ("SessionStart", "UserPromptSubmit", "PostToolUse"):
        ratios = (bench.once(hook_line(event), "{}") / bench.once(bench.floor) for _ in range(31))
        bench.report(event, statistics.median(ratios), "floors", 0.5)
    return bench.missed


def history(scratch: Path) -> bool:
    """The same memory, with a journal of 5,000 records and one of 50,000."""
    benches = [Bench(scratch / f"journal-{records}") for records in (5_000, 50_000)]
    for bench, records in zip(benches, (5_000, 50_000), strict=True):
        fill(bench.project, 100)
        bench.once(f"{RUN} state {_TASK}")
        settle(bench)
        journal = bench.project / BUNDLE / JOURNAL
        start = journal.stat().st_size
        bench.once(f"{RUN} remember fact 'One line of the journal.' && {RUN} undo")
        with journal.open("r+b") as file:
            file.seek(start)
            file.write(file.read() * (records // 2))
        bench.once(f"{RUN} build")
    print("Ten times the journal")
    short, long = (_operations(bench) for bench in benches)
    for timed, bench in zip((short, long), benches, strict=True):
        timed["remember"] = partial(_save_a_number, bench)
    for name in ("session hook", "tool hook, after a read", "remember", "hook after a hand edit"):
        ratio = statistics.median(long[name](n) / short[name](n) for n in range(31))
        benches[0].report(name, ratio, "times", 1.5 if name == "remember" else 1.1)
    return benches[0].missed


def _save_a_number(bench: Bench, number: int) -> float:
    return bench.once(f"{RUN} remember fact 'Number {number}.'")


def team(scratch: Path) -> bool:
    """What team files add to each hook, against a project with the same private memory."""
    plain, missed = Bench(scratch / "plain"), False
    for count in (0, 300, 3000):
        bench = Bench(scratch / f"team-{count}") if count else plain
        fill(bench.project, 100)
        generator = random.Random(count)
        for number in range(count):
            kind = generator.choice(("fact", "fact", "decision", "lesson"))
            file = bench.project / TEAM / kind / f"entry-f{number:07x}.md"
            file.parent.mkdir(parents=True, exist_ok=True)
            text = f"{sentence(generator)}\n\n<!-- id=f{number:07x} added=2025-01-01 -->\n"
            file.write_text(text, encoding="utf-8")
        bench.once(f"{RUN} state {_TASK}")
        settle(bench)
        if count:
            print(f"{count:,} team files add")
            missed |= _added_to_hooks(bench, plain, count / 600)
    return missed


def _added_to_hooks(bench: Bench, plain: Bench, target: float) -> bool:
    plain.once(f"{RUN} build")  # an earlier round has edited it by hand
    operations, without = _operations(bench), _operations(plain)
    for name in list(TARGETS)[:6]:
        rounds = [
            (operations[name](round_) - without[name](round_)) / bench.once(bench.floor)
            for round_ in range(31)
        ]
        bench.report(name, statistics.median(rounds), "floors", target)
    return bench.missed


def documents(scratch: Path) -> bool:
    print("4 MB of documents")
    bench, generator = Bench(scratch / "documents"), random.Random(4)
    fill(bench.project, 100)
    search = partial(bench.once, f"{RUN} search 'webhook retry timeout'")
    plain = statistics.median(search() for _ in range(5))
    for number in range(400):
        paragraphs = (" ".join(sentence(generator) for _ in range(11)) for _ in range(10))
        text = "".join(f"## Part {n}\n\n{part}\n\n" for n, part in enumerate(paragraphs))
        (bench.project / f"src/notes{number}.md").write_text(text, encoding="utf-8")
    subprocess.run(["git", "add", "src"], cwd=bench.project, check=True)
    added = statistics.median(search(expect="src/notes") for _ in range(5)) - plain
    bench.report("what they add to a search", added, "seconds", 1)
    return bench.missed


def large_project(scratch: Path) -> bool:
    """A search stops by the clock, so its limit is in seconds."""
    print("50,000 files of 6 KB")
    bench = Bench(scratch / "large")
    for number in range(50_000):
        folder = bench.project / f"src/part{number // 50}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"m{number}.py").write_text(f"def load_{number}():\n" + "    add(1, 2)\n" * 430)
    subprocess.run(["git", "add", "src"], cwd=bench.project, check=True)
    plain = statistics.median(bench.once(f"{RUN} remember fact 'Note {n}.'") for n in range(5))
    saves = [bench.once(f"{RUN} remember fact 'Call load_49999 first.'")]
    record = bench.project / BUNDLE / ANCHORS
    while b'm49999.py"]' not in record.read_bytes():
        assert len(saves) < 200, "the search does not finish"
        saves.append(bench.once(f"{RUN} remember fact 'Call load_{len(saves)} next.'"))
    bench.report("what a search adds to a save", statistics.median(saves) - plain, "seconds", 1)
    bench.report("until a name is recorded", len(saves), "saves", None)
    return bench.missed


def _batch_of_edits(bench: Bench) -> float:
    """Half of the entries are named by id, and half by their words."""
    listing = subprocess.check_output(shell_command(f"{RUN} list fact --json"), cwd=bench.project)
    entries = json.loads(listing)["entries"][10:1010]
    edits = [
        {"entry": entry["id"] if number % 2 else entry["text"][4:], "text": f"Edit {number}."}
        for number, entry in enumerate(entries)
    ]
    one = statistics.median(bench.once(f"{RUN} edit 00000001 --text One{n}") for n in range(3))
    return bench.once(f"{RUN} update --file -", json.dumps({"edit": edits}), "Edit 999.") / one


def _operations(bench: Bench) -> dict[str, Callable[[int], float]]:
    def hook(event: str, expect: str, **payload: object) -> Callable[[int], float]:
        """Each round is a new chat, so that each one has something to deliver."""
        line = bench.hook_line(event)
        return lambda _: bench.once(
            line, json.dumps({"session_id": os.urandom(4).hex(), **payload}), expect
        )

    transcript = bench.project / "rollout.jsonl"
    usage = {"model_context_window": 258_400, "last_token_usage": {"total_tokens": 9000}}
    transcript.write_text(rollout_line("event_msg", type="token_count", info=usage) * 10_000)

    def type_by_hand(text: str) -> None:
        with (bench.project / BUNDLE / "canonical/facts.md").open("a", encoding="utf-8") as file:
            file.write(f"- {text}\n")

    def shell(event: str, command: str, expect: str, output: str = "") -> Callable[[int], float]:
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": output}
        return hook(event, expect, transcript_path=str(transcript), **call)

    def session_after_edit(round_: int) -> float:
        type_by_hand(f"Typed by hand {round_}.")
        return hook("SessionStart", f"Typed by hand {round_}.", source="startup")(round_)

    def tool_after_edit(round_: int) -> float:
        type_by_hand(f'Scoped by hand {round_}. <!-- path="new{round_}/**" -->')
        return shell("PostToolUse", f"cat new{round_}/a.py", f"Scoped by hand {round_}.")(round_)

    def remember(round_: int) -> float:
        """Each entry names something, so each save searches. The store keeps its size."""
        text = sentence(random.Random(-round_ - 1))
        elapsed = bench.once(f"{RUN} remember decision {shlex.quote(text)}", expect="Saved")
        bench.once(f"{RUN} undo")
        return elapsed

    log = (
        "\n".join(
            f"tests/test_{word}.py::test_{word}_{n} PASSED" for n, word in enumerate(_WORDS * 20)
        )
        + "\nE   LeaseExpiredError: late"
    )
    question = "How long is the quorum lease in the billing worker?"
    return {
        "session hook": hook("SessionStart", "Measure it.", source="compact"),
        "tool hook, before a command": shell("PreToolUse", "git add -A && git push", "Ask first."),
        "tool hook, after a read": shell(
            "PostToolUse", "sed -n 1,80p src/ledger/rounding.py", "bank"
        ),
        "tool hook, after an error": shell("PostToolUse", "uv run pytest -x tests/", "clock", log),
        "prompt hook": hook("UserPromptSubmit", "40 seconds", prompt=question),
        "remember": remember,
        "hook after a hand edit": session_after_edit,
        "search": lambda n: bench.once(f"{RUN} search 'webhook retry timeout'", expect="webhook"),
        "tool hook, first after a change": tool_after_edit,
    }


def evidence(scratch: Path) -> bool:
    bench = Bench(scratch / "chats")
    sessions = scratch / "codex/sessions"
    sessions.mkdir(parents=True)
    generator = random.Random(1)

    texts = (
        " ".join(sentence(generator) for _ in range(generator.randrange(1, 40)))
        for _ in range(5000)
    )
    filler = "".join(
        rollout_line("response_item", type="function_call_output", output=t) for t in texts
    ).encode()
    for number in range(10**9 // len(filler) + 1):
        said = rollout_line(
            "response_item", type="message", role="user", content=f"Zeppelin {number} flies."
        )
        start = rollout_line("session_meta", cwd=str(bench.project))
        (sessions / f"rollout-{number:036}.jsonl").write_bytes(
            start.encode() + filler + said.encode()
        )
    os.environ.update(CODEX_HOME=str(sessions.parent), CLAUDE_CONFIG_DIR=str(scratch))
    os.environ["XDG_DATA_HOME"] = str(scratch)
    print("1 GB of transcripts")
    for word in ("zeppelin", "timeout"):
        search = f"{RUN} evidence {word}"
        grep = f"grep -ric {word} {shlex.quote(str(sessions))}"
        ratio = statistics.median(
            bench.once(search, expect="ref: ") / bench.once(grep) for _ in range(3)
        )
        bench.report(f"evidence {word}", ratio, "greps", 10)
        bench.report(f"evidence {word}, memory", bench.megabytes(search), "MB", 100)
    own = sessions / f"rollout-{'a' * 36}.jsonl"
    own.write_text(long_chat(bench.project), encoding="utf-8")
    recap, grep = f"{RUN} recap", f"grep -ic zeppelin {shlex.quote(str(own))} || true"
    ratio = statistics.median(bench.once(recap, expect="a.py") / bench.once(grep) for _ in range(5))
    bench.report("recap of a 100 MB chat", ratio, "greps", 10)
    bench.report("recap, memory", bench.megabytes(recap), "MB", 100)
    return bench.missed


def main(arguments: list[str]) -> int:
    missed = False
    with_data = {"search": benchmark_search.measure, "cues": benchmark_cues.measure}
    parts = (speed, plugin, team, history, evidence)
    unknown = set(arguments) - {part.__name__ for part in parts}
    if unknown and not set(arguments[:-1]) & set(with_data):
        sys.exit(__doc__)
    for name, path in pairwise(arguments):
        if name in with_data:
            missed |= with_data[name](Path(path))
    for part in parts:
        if part.__name__ in arguments or not arguments:
            with tempfile.TemporaryDirectory(prefix="hotstate-benchmark-") as scratch:
                missed |= part(Path(scratch).resolve())
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
