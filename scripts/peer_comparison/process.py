"""Starts a measured process, and collects what it printed."""

import os
import shlex
import signal
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from build_workloads import BuildError

Command = Sequence[str | Path]


class Process:
    """Leaving its `with` block ends it, so that none is left behind stopped."""

    def __init__(self, command: Command, stdin: Path = Path(os.devnull)) -> None:
        self.words = [str(word) for word in command]
        self.stdin = stdin
        self.pid: int | None = None
        self.status: int | None = None
        self.cpu_seconds = 0.0

    def __enter__(self) -> Self:
        # In memory: a first write to a file on disk takes a tenth of the shortest runs.
        outputs = (os.fdopen(os.memfd_create(name), "r+b") for name in ("out", "err"))
        self.files = [self.stdin.open("rb"), *outputs]
        self.redirections = [
            (os.POSIX_SPAWN_DUP2, file.fileno(), descriptor)
            for descriptor, file in enumerate(self.files)
        ]
        return self

    def __exit__(self, *_: object) -> None:
        if self.pid is not None and self.status is None:
            os.kill(self.pid, signal.SIGKILL)
            self.wait()
        for file in self.files:
            file.close()

    def start(self) -> int:
        # `subprocess` alone would take longer than the shortest programs do.
        self.pid = os.posix_spawnp(
            self.words[0], self.words, {}, file_actions=self.redirections
        )
        return self.pid

    def wait(self, options: int = 0) -> None:
        assert self.pid is not None
        _, status, usage = os.wait4(self.pid, options)
        if not os.WIFSTOPPED(status):
            self.status = os.waitstatus_to_exitcode(status)
            self.cpu_seconds = usage.ru_utime + usage.ru_stime

    def printed(self, descriptor: int) -> bytes:
        self.files[descriptor].seek(0)
        return self.files[descriptor].read()

    def check(self, expected: bytes) -> None:
        if self.status != 0:
            errors = self.printed(2).decode(errors="replace")
            raise self.failure(f"exited with {self.status}:\n{errors}")
        if (found := self.printed(1)) != expected:
            raise self.failure(f"printed {found[:500]!r}\nand not {expected[:500]!r}")

    def failure(self, problem: str) -> BuildError:
        return BuildError(f"{shlex.join(self.words)}\n{problem}")
