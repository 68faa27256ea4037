"""What only the clients' terminal UIs can do: rewinds, summaries, questions and trust dialogs."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import tempfile
import time

import pytest

from hotstate.clients.codex.driver import calls, says
from hotstate.clients.headless import words
from hotstate.clients.opencode.driver import OpenCode
from support import PACKAGE

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")]
RULE, HELD = "Amounts are in cents.", "Not run yet"


class Terminal:
    def __init__(self, socket, model):
        self._socket, self._model = socket, model

    def tmux(self, *arguments, **options):
        command = ["tmux", "-u", "-S", self._socket, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, **options).stdout.decode()

    def screen(self):
        return self.tmux("capture-pane", "-p")

    def wait(self, is_ready):
        deadline = time.monotonic() + 60
        while not is_ready():
            assert time.monotonic() < deadline, self.screen()
            time.sleep(0.2)
        time.sleep(0.8)  # a dialog is drawn before it takes keys

    def expect(self, text, *keys):
        self.wait(lambda: text in self.screen())
        self.press(*keys)

    def press(self, *keys):
        for key in keys:
            self.tmux("send-keys", key)
            time.sleep(0.3 if key == "Escape" else 0.6)

    def send(self, text):
        self.tmux("send-keys", "-l", text)
        self.expect(text, "Enter")

    def turn(self, prompt):
        """Returns the text of the turn's last request."""
        turns, before = self._model.turns, len(self._model.turns)
        self.send(prompt)
        self.wait(lambda: any(prompt in words(request) for request in turns[before:]))
        self.wait(lambda: not getattr(self._model, "calls", None))
        self.wait(lambda: not re.search("Working|esc (to )?interrupt", self.screen()))
        return words(turns[-1])


@pytest.fixture
def start(project):
    with contextlib.ExitStack() as stack:

        def open_terminal(model, environment, *command):
            folder = stack.enter_context(tempfile.TemporaryDirectory())  # a socket's path is short
            terminal = Terminal(os.path.join(folder, "socket"), model)
            stack.callback(terminal.tmux, "kill-server")
            size, environment = ("-x", 130, "-y", 50), environment | {"LANG": "C.UTF-8"}
            terminal.tmux("new-session", "-d", *size, *command, cwd=project.root, env=environment)
            return terminal

        project.commit()
        yield open_terminal


@pytest.fixture
def claude_terminal(project, claude, start, monkeypatch):
    project.run("init", "--host", "claude")
    claude.trust(project.root)
    config = claude.home / ".claude.json"
    known = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["mock"]}}
    config.write_text(json.dumps(json.loads(config.read_text()) | known))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(claude.home / ".claude"))
    terminal = start(claude, claude.environment, claude.binary, *claude.options)
    terminal.expect("for shortcuts")
    return terminal


def save_rules(project):
    project.save("lesson", RULE, "--path", "*.py")
    project.save("policy", "Ask first.", "--before", "echo deploy")
    (project.root / "a.py").write_text("")


def test_rules_and_holds_come_again_after_a_rewind_in_claude(project, claude, claude_terminal):
    save_rules(project)
    claude_terminal.turn("Hello.")
    for prompt in ("Before the rewind.", "After the rewind."):
        claude.calls += [("Bash", {"command": c}) for c in ("sleep 1; cat a.py", "echo deploy")]
        seen = claude_terminal.turn(prompt)
        assert (seen.count(RULE), seen.count(HELD)) == (1, 1), prompt
        claude_terminal.press("Escape", "Escape")
        claude_terminal.expect("Rewind", "Up", "Enter")
        claude_terminal.expect("Restore conversation", "Enter", "C-u")


@pytest.mark.parametrize("presses", [1, 2], ids=["from here", "up to here"])
def test_a_partial_summary_is_no_rewind_for_recap(project, claude, claude_terminal, presses):
    prompts = ("Build the shop page.", "Add a footer.", "Leave the logo alone.")
    claude.calls.append(("Bash", {"command": "echo work"}))
    for prompt in prompts:
        claude_terminal.turn(prompt)
    claude_terminal.press("Escape", "Escape")
    claude_terminal.expect("Rewind", "Up", "Up", "Enter")
    claude_terminal.expect("Summarize from here", *["Down"] * presses, "Enter")
    claude_terminal.expect("Conversation summarized", "C-u")
    claude_terminal.turn("Make it blue.")
    recap = project.run("recap")
    assert [prompt in recap for prompt in (*prompts, "Make it blue.")] == [True] * 4


def test_the_note_and_holds_come_again_after_a_rewind_in_copilot(project, copilot, start):
    project.run("init", "--host", "copilot")
    save_rules(project)
    terminal = start(copilot, copilot.environment, copilot.binary, *copilot.options)
    terminal.expect("/ commands")
    terminal.turn("Hello.")
    for prompt in ("Before the rewind.", "After the rewind."):
        copilot.calls.append(("bash", {"command": "echo deploy", "description": "Deploy"}))
        seen = terminal.turn(prompt)
        assert (seen.count("# Project memory"), seen.count(HELD)) == (1, 1), prompt
        terminal.send("/rewind")
        terminal.expect("Rewind to", "Enter")
        terminal.expect("Conversation only", "Enter")
        terminal.expect("Rewound", "C-u")


def test_rules_and_holds_come_again_after_undo_in_opencode(project, binary, start, tmp_path):
    project.run("init", "--host", "opencode")
    save_rules(project)
    with OpenCode(binary("opencode"), project.root, tmp_path.resolve() / "home") as opencode:
        config = {"OPENCODE_CONFIG_CONTENT": json.dumps(opencode.config)}
        terminal = start(opencode, opencode.environment | config, opencode.binary)
        terminal.expect("Ask anything")
        terminal.turn("Hello.")
        for prompt in ("Before the undo.", "After the undo."):
            commands = ("cat a.py", "echo deploy")
            opencode.calls += [("bash", {"command": c, "description": "Run"}) for c in commands]
            seen = terminal.turn(prompt)
            assert (seen.count(RULE), seen.count(HELD)) == (1, 1), prompt
            terminal.send("/undo")
            terminal.expect("reverted", "C-u")


def test_copilot_shows_why_the_plugin_is_off_after_its_default_answer(copilot, start):
    os.remove(os.path.join(copilot.settings, "config.json"))
    terminal = start(copilot, copilot.environment, copilot.binary, "--plugin-dir", PACKAGE)
    terminal.expect("Do you trust")
    assert "Yes, and remember this folder" in terminal.screen()
    terminal.press("Enter")
    terminal.expect("/ commands")
    assert "# Project memory" not in terminal.turn("Hello.")
    assert "memory is not loaded" in terminal.screen()


def test_recap_has_codexs_questions_and_refusals(project, start_codex, binary, start, monkeypatch):
    codex = start_codex(project.root, trust=False)
    scripted = codex.reply_to

    def reply_to(request):  # the request for the chat's title must not use up the script
        if (request.get("text") or {}).get("format"):
            return [
                {"type": f"response.{e}", "response": {"id": "t"}} for e in ("created", "completed")
            ]
        return scripted(request)

    def ask(title, *options):
        return calls(
            "request_user_input_async", questions=[{"title": title, "options": options}]
        ), 1

    def run(**arguments):
        script = f"await tools.exec_command({json.dumps(arguments)})"
        return {"type": "custom_tool_call", "name": "exec", "input": script}, 1

    codex.reply_to = reply_to
    settings = codex.overrides | {"approval_policy": "on-request"}
    del settings["model"]
    options = [w for key, value in settings.items() for w in ("-c", f"{key}={json.dumps(value)}")]
    terminal = start(codex, codex.environment, binary("codex"), "--no-daemon", *options)
    terminal.expect("Ask Codex")
    codex.script += [ask("Which store?", "Files", "SQLite"), (says("I will wait."), 1)]
    terminal.turn("Build the page.")
    terminal.turn("The second one.")
    codex.script += [ask("Which colour?", "Teal", "Red"), run(cmd="sleep 6")]
    terminal.send("Now the header.")
    terminal.expect("to answer", "S-Left", "Down", "Enter")
    terminal.expect("Re: Which colour")
    terminal.wait(lambda: "Working" not in terminal.screen())
    codex.script.append(
        run(cmd="touch x", sandbox_permissions="require_escalated", justification="?")
    )
    terminal.send("Touch it.")
    terminal.expect("Would you like to run", "Escape")
    terminal.expect("canceled")
    monkeypatch.setenv("CODEX_HOME", codex.settings)
    recap = project.run("recap")
    assert "Which store? (Files / SQLite)" in recap
    assert "(Asked: Which colour?) Red" in recap
    assert re.search(r"not run.* touch x", recap)
