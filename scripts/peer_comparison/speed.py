"""Times all engines on one program at once, in turns on one core."""

import os
import signal
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from . import install
from .process import Command, Process
from .results import Engine

# An engine that has had this many turns is taken to hang.
MAX_TURNS = 3000


@dataclass(frozen=True)
class Entrant:
    engine: Engine
    command: Command
    # Longer for slower engines, so that all finish together and see the same drift.
    slice_ms: int
    # It prints its CPU time on standard error, to leave out that of its launcher.
    times_itself: bool = False


def entrants(module: Path) -> list[Entrant]:
    def ours(engine: Engine, option: str, slice_ms: int) -> Entrant:
        return Entrant(engine, [install.VMFAST, "run", option, module], slice_ms)

    return [
        ours(Engine.THREADED, "--dispatch=threaded", 20),
        ours(Engine.PINS, "--without=superinstructions", 30),
        ours(Engine.ACCUMULATOR, "--without=pins,superinstructions", 35),
        ours(Engine.DISPATCH_ALONE, "--opt=0", 40),
        ours(Engine.MATCH, "--dispatch=match", 60),
        ours(Engine.TABLE, "--dispatch=table", 70),
        Entrant(Engine.WASMI, [install.wasmi(), module], 40),
        Entrant(Engine.WASMI_PORTABLE, [install.wasmi(portable=True), module], 90),
        Entrant(Engine.SILVERFIR, [install.silverfir(), module], 30),
        Entrant(Engine.WASMTIME, install.wasmtime(module), 20, times_itself=True),
    ]


def take_turn(process: Process, slice_ms: int, core: int) -> None:
    if process.pid is None:
        os.sched_setaffinity(process.start(), {core})
    assert process.pid is not None
    os.kill(process.pid, signal.SIGCONT)
    time.sleep(slice_ms / 1000)
    os.kill(process.pid, signal.SIGSTOP)
    process.wait(os.WUNTRACED)


def race(field: list[Entrant], expected: bytes, core: int) -> dict[Engine, float]:
    """Returns each engine's CPU time in seconds."""
    seconds = {}
    with ExitStack() as stack:
        pairs = [(each, stack.enter_context(Process(each.command))) for each in field]
        for _ in range(MAX_TURNS):
            for entrant, process in pairs:
                if process.status is None:
                    take_turn(process, entrant.slice_ms, core)
        for entrant, process in pairs:
            if process.status is None:
                raise process.failure("did not finish")
            process.check(expected)
            own = entrant.times_itself
            time_taken = float(process.printed(2)) if own else process.cpu_seconds
            seconds[entrant.engine] = round(time_taken, 4)
    return seconds
