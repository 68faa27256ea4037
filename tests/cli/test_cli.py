import inspect
import json
import os
import re
import signal
import subprocess
from importlib import import_module

import pytest

from hotstate import __version__
from hotstate.commands.common.options import COMMANDS
from hotstate.event_table import OPTIONAL_FEATURES
from hotstate.fields import FIELDS
from support import ROOT, crowd, posix_only

READERS = [
    "list",
    "search x",
    "note",
    "state",
    "build",
    "log",
    "review",
    "report",
    "evidence x",
    "doctor",
]


@pytest.mark.parametrize("command", READERS)
def test_json_is_one_object_with_the_documented_keys(project, command):
    reference = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    row = re.search(rf"(?m)^\| `{command.split()[0]}\b.*\| (.*) \|$", reference)
    keys = re.findall(r"`(\w+)`", re.sub(r"each with [^;]*", "", row[1]))
    assert keys
    assert set(keys) <= set(json.loads(project.call(*command.split(), "--json")[1]))


@pytest.mark.parametrize("name", sorted(set(COMMANDS) - {"mcp"}))
def test_the_option_table_matches_each_commands_parameters(name):
    module = import_module(f"hotstate.commands.{name}" + "_" * (name == "import"))
    takers = [module.run]
    if "options" in inspect.signature(module.run).parameters:  # it passes them on
        takers = [vars(module)[n] for n in ("apply", "change", "Request") if n in vars(module)]
    parameters = {key for taker in takers for key in inspect.signature(taker).parameters}
    if "flags" in parameters:
        parameters |= {*OPTIONAL_FEATURES, "mcp"}
    keys = {option.key for option in COMMANDS[name].options}
    if "options" in parameters:
        parameters |= keys & set(FIELDS)
    own = {"context", "draft", "request", "old", "count_again", "flags", "options"}
    assert parameters - own == keys - {"text_file", "personal"}


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("rember fact x", "Did you mean remember?"),
        ("remember polcy x", "Did you mean policy?"),
        ("remember fact", "Give the TEXT"),
        ("remember fact two words", "in quotes"),
        ("remember fact x --expire 30d", "Unknown option '--expire'. Did you mean --expires?"),
        ("remember --pinn fact x", "Unknown option '--pinn'"),
        ("search --limt=3", "Unknown option '--limt'"),
        ("list -a", "Unknown option '-a'"),
        ("remember fact x --expires soon", "30d"),
        ("remember fact x --expires 2027-02-30", "is not a date"),
        ("remember fact --pim", "remember --help"),
        ("edit x", "Say what to change"),
        ("state --next - --work -", "exactly one"),
        ("search x --limit 0", "at least 1"),
        ("report --days 0", "--days"),
    ],
)
def test_wrong_usage_exits_2_with_advice(project, line, advice):
    assert advice in project.refuse(*line.split(), status=2)


def test_version_overview_and_no_bundle(empty):
    assert empty.run("--version") == f"hotstate {__version__}\n"
    listed = re.findall(r"(?m)^  (\w+)", empty.run("--help"))
    assert (listed[0], sorted(listed)) == ("remember", sorted(COMMANDS))
    assert "hotstate init" in empty.json("list")["error"]


def test_options_may_stand_before_the_text(project):
    project.run("remember", "fact", "--pin", "--force is banned")
    assert project.texts() == ["--force is banned"]


def test_a_closed_pipe_gives_no_traceback(project):
    crowd(project, 9000)
    with project.process("list", stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@posix_only
def test_ctrl_c_gives_no_traceback(project):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    default = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with project.process("mcp", **pipes, **default) as process:
        process.stdin.write(b"{\n")
        process.stdin.flush()
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, b"")


@posix_only
@pytest.mark.parametrize("no_color", ["", "1"])
def test_colour_only_on_a_terminal_and_never_from_stored_text(project, monkeypatch, no_color):
    project.save("fact", "Clear \x1b[2J screen")
    assert "\x1b" not in project.run("status") + project.run("list")
    monkeypatch.setenv("NO_COLOR", no_color)
    monkeypatch.setenv("TERM", "xterm")
    ours, theirs = os.openpty()
    project.process("status", stdout=theirs).wait()
    assert (b"\x1b[" in os.read(ours, 999)) == (not no_color)
