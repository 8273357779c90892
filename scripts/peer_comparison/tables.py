"""Writes the results as a Markdown page."""

from collections.abc import Iterable, Sequence
from statistics import geometric_mean

from .results import OURS, PEERS, Engine, Results

SPEED_METHOD = """\
Figures are speed relative to wasmi: its CPU time (user and system, for the whole process) divided
by the engine's. The programs are the [reporting set](../benches/workloads/README.md), from which no
superinstruction is learned, and every output is checked. The engines run one program together, in
turns of 20 to 90 ms on one core (`SIGSTOP` and `SIGCONT`), so that a drift in the machine's speed
affects them alike.

vmfast is a plain `cargo build --release`. wasmi and Silverfir-nano's interpreter are built with fat
LTO, and "portable" is wasmi's `portable-dispatch` feature. wasmtime, a compiler, is the ceiling: its
time covers instantiating and running code that was compiled beforehand."""

STARTUP_METHOD = """\
Wall time from spawning the process to its end, with the files in the page cache: the median of runs
that alternate with the peer's. Memory is the peak resident set of one run, mapped files included.
"Lazy" sets `--lazy` against wasmi's `--compilation-mode lazy`. esbuild minifies
[a small TypeScript file](../benches/peers/small.ts) from standard input. Ratios are vmfast's figure
divided by the peer's, so lower is better."""

LEVERS = {
    "dispatch alone": Engine.DISPATCH_ALONE,
    "+ accumulator": Engine.ACCUMULATOR,
    "+ pins": Engine.PINS,
    "+ superinstructions": Engine.THREADED,
}


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rule = ["---", *["--:"] * (len(heading) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in [heading, rule, *rows])


def ratios(values: Iterable[float]) -> list[str]:
    return [f"{value:.2f}" for value in values]


def speed_table(results: Results) -> str:
    engines = OURS + PEERS
    columns = [results.speeds(engine) for engine in engines]
    rows = [
        [name, f"{times[Engine.WASMI]:.2f} s", *ratios(speeds)]
        for (name, times), speeds in zip(results.cpu_seconds.items(), zip(*columns))
    ]
    rows.append(["**geometric mean**", "", *ratios(map(geometric_mean, columns))])
    rows.append(["**lowest**", "", *ratios(map(min, columns))])
    return table(["program", "wasmi", *engines], rows)


def rivals_table(results: Results) -> str:
    pairs = [
        (Engine.THREADED, Engine.WASMI),
        (Engine.THREADED, Engine.SILVERFIR),
        (Engine.MATCH, Engine.WASMI_PORTABLE),
        (Engine.TABLE, Engine.WASMI_PORTABLE),
    ]
    rows = []
    for ours, peer in pairs:
        speeds = results.speeds(ours, peer)
        summary = [geometric_mean(speeds), min(speeds), max(speeds)]
        rows.append([f"`{ours}` against {peer}", *ratios(summary)])
    return table(["speed of", "geometric mean", "lowest", "highest"], rows)


def lever_table(results: Results) -> str:
    rows = []
    previous = Engine.DISPATCH_ALONE
    for label, engine in LEVERS.items():
        speeds = results.speeds(engine)
        gain = geometric_mean(results.speeds(engine, previous)) - 1
        summary = ratios([geometric_mean(speeds), min(speeds)])
        rows.append([label, *summary, "" if engine == previous else f"{gain:+.0%}"])
        previous = engine
    return table(["`threaded` against wasmi", "geometric mean", "lowest", "gain"], rows)


def startup_table(results: Results) -> str:
    rows = []
    for name, pair in results.startup.items():
        starts = (pair.vmfast, pair.peer)
        row = [name, pair.peer_name, str(pair.runs)]
        for unit, (ours, peer) in {
            "ms": [start.median_wall_seconds * 1000 for start in starts],
            "MiB": [start.peak_rss_kib / 1024 for start in starts],
        }.items():
            digits = 2 if min(ours, peer) < 10 else 0
            row += [f"{figure:.{digits}f} {unit}" for figure in (ours, peer)]
            row += ratios([ours / peer])
        rows.append(row)
    figures = ["time", "peer's", "ratio", "memory", "peer's", "ratio"]
    return table(["run", "peer", "runs", *figures], rows)


def render(results: Results) -> str:
    versions = ", ".join(" ".join(pair) for pair in results.versions.items())
    blocks = [
        "# vmfast and its peers",
        "Written by `scripts/peers.py`. The data is in [peers.json](peers.json).",
        f"- Machine: {results.machine}.\n- Versions: {versions}.",
    ]
    if results.cpu_seconds:
        blocks += ["## Speed", "![Each engine's speed relative to wasmi](peers.svg)"]
        blocks += [rivals_table(results), speed_table(results), SPEED_METHOD]
        blocks += ["## Levers", lever_table(results)]
    if results.startup:
        blocks += ["## Start-up", startup_table(results), STARTUP_METHOD]
    return "\n\n".join(blocks) + "\n"
