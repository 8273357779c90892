"""What is measured, as it is stored in peers.json."""

import os
import platform
import re
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path


class Engine(StrEnum):
    THREADED = "threaded"
    PINS = "threaded --without=superinstructions"
    ACCUMULATOR = "threaded --without=pins,superinstructions"
    DISPATCH_ALONE = "threaded --opt=0"
    MATCH = "match"
    TABLE = "table"
    WASMI = "wasmi"
    WASMI_PORTABLE = "wasmi, portable"
    SILVERFIR = "Silverfir-nano"
    WASMTIME = "wasmtime"


OURS = [Engine.THREADED, Engine.DISPATCH_ALONE, Engine.MATCH, Engine.TABLE]
PEERS = [Engine.WASMI_PORTABLE, Engine.SILVERFIR, Engine.WASMTIME]


@dataclass(frozen=True)
class Start:
    median_wall_seconds: float
    peak_rss_kib: int


@dataclass(frozen=True)
class StartPair:
    vmfast: Start
    peer: Start
    peer_name: str
    runs: int


@dataclass(frozen=True)
class Results:
    machine: str
    versions: dict[str, str]
    cpu_seconds: dict[str, dict[Engine, float]] = field(default_factory=dict)
    startup: dict[str, StartPair] = field(default_factory=dict)

    def speeds(self, engine: Engine, base: Engine = Engine.WASMI) -> list[float]:
        """How many times as fast as `base` the engine is, on each program."""
        return [times[base] / times[engine] for times in self.cpu_seconds.values()]


def describe_machine() -> str:
    cpuinfo = Path("/proc/cpuinfo").read_text()
    model = re.search(r"^model name\s*: (.*)", cpuinfo, re.MULTILINE)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    parts = [
        *(model.groups() if model else []),
        platform.machine(),
        f"{os.cpu_count()} {'virtual ' if 'hypervisor' in cpuinfo else ''}cores",
        f"{memory / 2**30:.0f} GiB",
        f"Linux {platform.release().partition('-')[0]}",
    ]
    return ", ".join(parts)
