"""A scratch project, and the marks for what a system can't run."""

import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
import time
from datetime import date, timedelta
from pathlib import Path

import pytest
import time_machine

from hotstate.cli import main as cli
from hotstate.clients.codex.driver import calls
from hotstate.hooks.main import respond
from hotstate.layout import BUNDLE, KIND_FILES, TEAM
from stored_hook import run_stored

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = ROOT / "package"
FIXTURES = ROOT / "tests/fixtures"
TOKEN = "ghp_" + "a1B2" * 9  # in two parts, so that no scanner takes this file for a leak

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs links, pipes, sh or signals")
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def day(offset):
    return (date.today() + timedelta(offset)).isoformat()


def days_later(offset):
    """Move the clock, however the product reads it."""
    return time_machine.travel(time.time() + offset * 86400)


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    command = ["git", *identity, "-c", "init.defaultBranch=main", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout.decode()


def snapshot(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and ".git" not in path.parts
    }


class Project:
    def __init__(self, root):
        self.root = root
        self.bundle = root / BUNDLE

    def call(self, *arguments):
        """The exit status, and all that the command printed."""
        output = io.TextIOWrapper(io.BytesIO(), encoding="utf-8")
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
            status = cli.main(["-C", str(self.root), *map(str, arguments)])
        return status, output.buffer.getvalue().decode()

    def run(self, *arguments):
        status, output = self.call(*arguments)
        assert status == 0, output
        return output

    def refuse(self, *arguments, status=1):
        actual, output = self.call(*arguments)
        assert actual == status, output
        return output

    def json(self, *arguments):
        return json.JSONDecoder().raw_decode(self.call("--json", *arguments)[1])[0]

    def save(self, kind, text, *options):
        return json.loads(self.run("--json", "remember", kind, *options, "--", text))

    def update(self, batch):
        (self.root / "batch.json").write_text(json.dumps(batch), encoding="utf-8")
        return self.call("update", "--file", self.root / "batch.json")

    def note(self, *options):
        return self.json("note", *options)["note"]

    def texts(self, *options):
        return [entry["text"] for entry in self.json("list", *options)["entries"]]

    def concerns(self, words):
        """What `review` lists for a reason with these words: each text, with that reason."""
        listed = self.json("review")["entries"]
        return {e["text"]: why for e in listed for why in e["reasons"] if words in why}

    def file(self, name):
        return self.bundle / KIND_FILES.get(name, name)

    def share(self, kind, text, *options):
        """Save an entry and publish it. Returns its file."""
        return self.root / self.json("share", self.save(kind, text, *options)["id"])["shared"][-1]

    def team_files(self):
        return snapshot(self.root / TEAM)

    def tracked(self):
        """All that an ordinary commit would hold now: names and contents."""
        names = git(self.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        paths = [self.root / name for name in names.split("\0")]
        return "".join(f"{p}\n{p.read_text('utf-8', 'replace')}" for p in paths if p.is_file())

    def read(self, name):
        return self.file(name).read_bytes().decode()

    def write(self, name, text):
        self.file(name).write_bytes(text if isinstance(text, bytes) else text.encode())

    def append(self, name, text):
        self.write(name, self.read(name) + text)

    def memory(self):
        """Without the journal, to which any writer may add what it sees."""
        files = snapshot(self.bundle).items()
        return {k: v for k, v in files if not k.startswith(("runtime/", "journal.jsonl"))}

    def process(self, *arguments, **options):
        environment = os.environ | {"PYTHONPATH": str(PACKAGE)}
        command = [sys.executable, "-S", "-m", "hotstate", *arguments]
        return subprocess.Popen(command, cwd=self.root, env=environment, **options)

    def hook(self, event="SessionStart", cwd="", **payload):
        """What the stored command injects."""
        reply = run_stored(str(self.root), payload, event, str(cwd))
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    def tool(self, command=None, output="", chat="one", event="PostToolUse", **more):
        """The reply of the installed hook to a tool call, run in this process."""
        payload = {"session_id": chat, "tool_name": "Bash", "tool_input": {"command": command}}
        payload |= {"tool_response": output, **more}
        with contextlib.chdir(self.root):
            reply = respond(event, payload, str(self.root / ".codex/hooks/hotstate"))
        texts = reply.get("hookSpecificOutput", {})
        return texts.get("additionalContext") or texts.get("permissionDecisionReason", "")

    def commit(self, message="Work"):
        if not (self.root / ".git").exists():
            git(self.root, "init")
        git(self.root, "add", "-A")
        git(self.root, "commit", "--allow-empty", "-m", message)


def with_bundle(root):
    """A project that has a memory, but no client."""
    shutil.copytree(PACKAGE / "hotstate/template/bundle", root / BUNDLE)
    (root / BUNDLE / ".gitignore").write_text("*\n")
    return Project(root)


def from_fixture(name, root):
    """In a fixture's file names, `dot-` stands for a leading dot, so that git ignores nothing."""
    for stored, data in snapshot(FIXTURES / name).items():
        path = root / stored.replace("dot-", ".")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return Project(root.resolve())


def crowd(project, count=150):
    """More facts than the note can hold, all newer than what is there."""
    project.append(
        "fact", "".join(f"- Filler {n} concerns shard{n} alone.\n" for n in range(count))
    )


def install_plugin(client, marketplace):
    """In Claude Code or Copilot CLI."""
    client.run("plugin", "marketplace", "add", str(marketplace))
    client.run("plugin", "install", "hotstate@hotstate")


def printed_command(text):
    """The command that the latest note in `text` tells the agent to run."""
    return text.rpartition("\nSave: ")[2].partition(" remember KIND")[0]


def rollout(kind="response_item", when="2026-03-04T12:00:00Z", **payload):
    """One record of a Codex transcript."""
    return json.dumps({"timestamp": when, "type": kind, "payload": payload}) + "\n"


def said(role, text, **more):
    content = [{"type": "input_text", "text": text}]
    return rollout(type="message", role=role, content=content, **more)


def call(name, tokens=10, namespace=None, **arguments):
    """A tool call for the script of Codex's mock model."""
    return calls(name, **arguments) | ({"namespace": namespace} if namespace else {}), tokens


def shell(command, tokens=10):
    return call("exec_command", tokens, cmd=command, yield_time_ms=30_000)
