"""Times short runs from the start of the process to its end."""

import os
import shutil
import statistics
import time
from dataclasses import dataclass
from pathlib import Path

from build_workloads import BuildError

from . import install
from .process import Command, Process
from .results import Start, StartPair

SECONDS_PER_CASE = 12
MIN_ROUNDS = 11
MAX_ROUNDS = 1001

YOSYS_VERSION = (
    b"Yosys 0.60 (git sha1 5bafeb77d, ccache clang++ 18.1.3 -O3 -flto -flto)\n"
)


@dataclass(frozen=True)
class Case:
    name: str
    ours: Command
    peer_name: str
    peer: Command
    output: bytes
    peer_output: bytes
    stdin: Path = Path(os.devnull)


def beside_wasmi(
    name: str, program: Command, output: bytes, stdin: Path = Path(os.devnull)
) -> list[Case]:
    modes: list[tuple[str, Command, Command]] = [
        (name, [], []),
        (f"{name}, lazy", ["--lazy"], ["--compilation-mode", "lazy"]),
    ]
    return [
        Case(
            title,
            [install.VMFAST, "run", *our_options, *program],
            "wasmi",
            [install.wasmi(), "run", *peer_options, *program],
            output,
            output,
            stdin,
        )
        for title, our_options, peer_options in modes
    ]


def cases() -> list[Case]:
    if shutil.which("time") is None:
        raise BuildError("missing tool: GNU time (install Debian's time)")
    esbuild, source = install.esbuild(), install.SOURCE / "small.ts"
    version = f"{install.ESBUILD}\n".encode()
    minify: Command = [esbuild, "--minify", "--loader=ts"]
    minified = source.with_suffix(".expected").read_bytes()
    hello: Command = [install.VMFAST, "run", install.trivial_image()]
    return [
        *beside_wasmi("esbuild --version", [esbuild, "--version"], version),
        *beside_wasmi("yosys -V", [install.yosys(), "-V"], YOSYS_VERSION),
        *beside_wasmi("esbuild --minify", minify, minified, source),
        Case("hello.vmi", hello, "/bin/true", ["/bin/true"], b"Hello, world!\n", b""),
    ]


def wall_seconds(command: Command, stdin: Path, expected: bytes) -> float:
    with Process(command, stdin) as process:
        start = time.perf_counter()
        process.start()
        process.wait()
        seconds = time.perf_counter() - start
        process.check(expected)
    return seconds


def peak_kib(command: Command, stdin: Path, expected: bytes) -> int:
    # Linux starts a child's peak at its parent's size, so the parent must be small.
    with Process(["time", "--format=%M", *command], stdin) as process:
        process.start()
        process.wait()
        process.check(expected)
        return int(process.printed(2).split()[-1])


def measure(case: Case) -> StartPair:
    runs = [
        (case.ours, case.stdin, case.output),
        (case.peer, case.stdin, case.peer_output),
    ]
    # These also bring the files into the page cache.
    peaks = [peak_kib(*run) for run in runs]
    rounds: list[list[float]] = []
    deadline = time.monotonic() + SECONDS_PER_CASE
    while len(rounds) < (MAX_ROUNDS if time.monotonic() < deadline else MIN_ROUNDS):
        rounds.append([wall_seconds(*run) for run in runs])
    ours, peer = (
        Start(round(statistics.median(seconds), 6), peak)
        for seconds, peak in zip(zip(*rounds), peaks)
    )
    return StartPair(ours, peer, case.peer_name, len(rounds))
