"""Many writers, readers alongside, and random kills. Too slow for CI. POSIX only.

usage: python tools/stress.py [WRITERS [KILLS]]
"""

import json
import random
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmark import install
from hotstate.bundle.context import Context
from hotstate.bundle.snapshot import Snapshot
from hotstate.note.hot_state import HotStateFile
from stored_hook import run_stored

EACH = 10


class Stress:
    def __init__(self, project: Path) -> None:
        install(project)
        self.project = project
        self.command = [sys.executable, "-I", "-S", str(project / ".codex/hooks/hotstate/run.py")]
        self.acknowledged: set[str] = set()

    def start(self, *arguments: str) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [*self.command, *arguments],
            cwd=self.project,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    def check_note(self) -> None:
        reply = run_stored(str(self.project), {"source": "startup"})
        note = reply["hookSpecificOutput"]["additionalContext"]
        stored = HotStateFile(Snapshot(Context(str(self.project), str(self.project))))
        if "systemMessage" in reply or len(note.encode()) > 4096 or stored.hand_written:
            raise AssertionError("a torn note")

    def check_nothing_lost(self) -> None:
        output = subprocess.check_output(
            [*self.command, "list", "--all", "--json"], cwd=self.project
        )
        if lost := self.acknowledged - {entry["text"] for entry in json.loads(output)["entries"]}:
            raise AssertionError(f"lost: {sorted(lost)[:5]}")

    def crowd(self, writers: int) -> int:
        """Returns how many notes were read meanwhile."""
        done = threading.Event()

        def write(writer: int) -> None:
            for text in (f"Writer {writer} saved entry {number}." for number in range(EACH)):
                if self.start("remember", "fact", text).wait():
                    raise AssertionError("a writer failed")
                self.acknowledged.add(text)

        def read() -> int:
            count = 0
            while not done.is_set():
                self.check_note()
                count += 1
            return count

        with ThreadPoolExecutor(writers + 4) as pool:
            readers = [pool.submit(read) for _ in range(4)]
            try:
                list(pool.map(write, range(writers)))
            finally:
                done.set()
        self.check_nothing_lost()
        return sum(reader.result() for reader in readers)

    def kill(self, kills: int) -> None:
        generator, killed, number, typical = random.Random(0), 0, 0, 0.1
        while killed < kills:
            number += 1
            text, old = f"Round {number} of the kills.", generator.choice(sorted(self.acknowledged))
            change = generator.choice((["--replaces", old], []))
            started, writer = time.monotonic(), self.start("remember", "fact", text, *change)
            try:
                if writer.wait(typical * generator.uniform(0.4, 1.1)) == 0:
                    self.acknowledged.add(text)
                    typical = time.monotonic() - started
            except subprocess.TimeoutExpired:
                writer.kill()
                killed += writer.wait() != 0
                typical *= 1.02
            self.check_note()
            self.check_nothing_lost()


def main(writers: int = 32, kills: int = 1000) -> None:
    with tempfile.TemporaryDirectory(prefix="hotstate-stress-") as scratch:
        stress = Stress(Path(scratch).resolve() / "project")
        reads = stress.crowd(writers)
        print(
            f"{writers} writers saved {len(stress.acknowledged)} entries; {reads} notes were read."
        )
        stress.kill(kills)
        print(f"{kills} writers were killed. Nothing was lost, and no note was torn.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
