#!/usr/bin/env python3
"""Measures vmfast beside other WebAssembly engines, and writes results/peers.*."""

import argparse
import json
import os
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

from build_workloads import ROOT, BuildError, Program, load_programs
from peer_comparison import chart, install, speed, startup, tables
from peer_comparison.results import Results, describe_machine


def parse_arguments(programs: dict[str, Program]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="A run of only some sections or programs writes to target/peers/partial.",
    )
    cores = sorted(os.sched_getaffinity(0))
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help="time only these programs of the reporting set, and not start-up",
    )
    parser.add_argument("--only", choices=["speed", "startup"], help="run one section")
    parser.add_argument(
        "--core",
        type=int,
        choices=cores,
        default=cores[-1],
        help="the core that the engines share (default: the last)",
    )
    parser.add_argument(
        "--no-build",
        action="store_true",
        help="take vmfast and the workloads as they are in target/",
    )
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in programs]:
        parser.error(f"not in the reporting set: {', '.join(unknown)}")
    if arguments.names:
        if arguments.only == "startup":
            parser.error("the start-up section has its own programs")
        arguments.only = "speed"
    return arguments


def write(results: Results, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    markdown = tables.render(results)
    (folder / "peers.json").write_text(json.dumps(asdict(results), indent=2) + "\n")
    (folder / "peers.md").write_text(markdown)
    if results.cpu_seconds:
        (folder / "peers.svg").write_text(chart.render(results))
    print(markdown)
    print(f"wrote {folder.relative_to(ROOT)}/peers.*", file=sys.stderr)


def main() -> None:
    programs = {
        name: program
        for name, program in load_programs().items()
        if program.driver.parent.name == "reporting"
    }
    arguments = parse_arguments(programs)
    names = [] if arguments.only == "startup" else arguments.names or list(programs)
    if not arguments.no_build:
        if names:
            script = ROOT / "scripts" / "build_workloads.py"
            subprocess.run([sys.executable, script, *names], check=True)
        install.build_vmfast()

    results = Results(describe_machine(), install.versions())
    # Everything is installed first, so that a failure wastes no measurement.
    cases = startup.cases() if arguments.only != "speed" else []
    races = {name: speed.entrants(programs[name].module) for name in names}
    for name, entrants in races.items():
        print(f"timing {name}", file=sys.stderr)
        expected = programs[name].expected.read_bytes()
        results.cpu_seconds[name] = speed.race(entrants, expected, arguments.core)
    for case in cases:
        print(f"timing {case.name}", file=sys.stderr)
        results.startup[case.name] = startup.measure(case)
    write(results, install.PEERS / "partial" if arguments.only else ROOT / "results")


if __name__ == "__main__":
    try:
        main()
    except (BuildError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
