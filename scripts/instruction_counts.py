#!/usr/bin/env python3
"""Compares the interpreters' instruction counts with the baseline in results/."""

import argparse
import json
import shutil
import sys
import tomllib
from dataclasses import asdict, dataclass
from pathlib import Path

from build_workloads import ROOT, BuildError, run

BASELINE = ROOT / "results" / "instruction-counts.json"
TOLERANCE = 0.03
RENEW = "scripts/instruction_counts.py --renew"


@dataclass(frozen=True)
class Measurement:
    compiler: str
    target: str
    counts: dict[str, int]


def runner() -> Path:
    """Installs iai-callgrind's runner, whose version must be that of its library."""
    packages = tomllib.loads((ROOT / "Cargo.lock").read_text())["package"]
    name = "iai-callgrind-runner"
    version = next(entry["version"] for entry in packages if entry["name"] == name)
    prefix = ROOT / "target" / f"{name}-{version}"
    path = prefix / "bin" / name
    if not path.exists():
        print(f"installing {name} {version}", file=sys.stderr)
        # It only starts valgrind, so optimising it would be a waste of time.
        install = ["cargo", "install", "--debug", "--locked", f"{name}@{version}"]
        run([*install, "--root", prefix], cwd=ROOT)
    return path


def measure() -> Measurement:
    if shutil.which("valgrind") is None:
        raise BuildError("missing tool: valgrind (install Debian's valgrind)")
    bench = ["cargo", "bench", "--locked", "--bench", "instructions"]
    # The baseline is of a plain build. This variable overrides all other sources of flags.
    env = {"IAI_CALLGRIND_RUNNER": str(runner()), "CARGO_ENCODED_RUSTFLAGS": ""}
    output = run([*bench, "--", "--output-format=json"], cwd=ROOT, env=env)
    counts = {}
    for summary in map(json.loads, output.splitlines()):
        back_end = summary["function_name"].removeprefix("dispatch_")
        total = summary["profiles"][0]["summaries"]["total"]["summary"]
        metrics = total["Callgrind"]["Ir"]["metrics"]
        # If the runner finds an earlier run, it gives both counts, the new one first.
        count = metrics["Left"] if "Left" in metrics else metrics["Both"][0]
        counts[f"{back_end}/{summary['id']}"] = count["Int"]
    if not counts or 0 in counts.values():
        raise BuildError(f"callgrind did not count every benchmark: {counts}")
    return Measurement(
        compiler=run(["rustc", "--version"], cwd=ROOT).strip(),
        target=run(["rustc", "--print", "host-tuple"], cwd=ROOT).strip(),
        counts=counts,
    )


def print_changes(old: dict[str, int], new: dict[str, int]) -> dict[str, float]:
    """Prints each count that moved. Returns the relative change of all that both have."""
    changes = {name: new[name] / old[name] - 1 for name in new if name in old}
    for name in sorted(old | new):
        if name not in changes:
            print(f"{name:26}{'not in the baseline' if name in new else 'gone'}")
        elif old[name] != new[name]:
            mark = "  SLOWER" if changes[name] > TOLERANCE else ""
            moved = f"{old[name]:12,} ->{new[name]:12,}{changes[name]:+9.2%}"
            print(f"{name:26}{moved}{mark}")
    return changes


def judge(old: Measurement, new: Measurement) -> bool:
    """Prints the verdict, and returns whether the check passes."""
    if (old.compiler, old.target) != (new.compiler, new.target):
        print(f"not judged: the baseline is from {old.compiler} on {old.target},")
        print(f"and this is {new.compiler} on {new.target}; to adopt it, run {RENEW}")
        return True
    changes = print_changes(old.counts, new.counts)
    if risen := sum(change > TOLERANCE for change in changes.values()):
        print(f"{risen} of {len(changes)} counts rose by more than {TOLERANCE:.0%}")
        print(f"if that is intended, run {RENEW}")
        return False
    if old.counts.keys() != new.counts.keys():
        print(f"the baseline is of other benchmarks: run {RENEW}")
        return False
    print(f"none of {len(changes)} counts rose by more than {TOLERANCE:.0%}")
    if min(changes.values()) < -TOLERANCE:
        print(f"some fell by more than that; to guard the gain, run {RENEW}")
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--renew", action="store_true", help="rewrite the baseline")
    renew = parser.parse_args().renew
    old = Measurement(**json.loads(BASELINE.read_text())) if BASELINE.exists() else None
    if old is None and not renew:
        raise BuildError(f"there is no baseline: run {RENEW}")
    new = measure()
    if old and not renew:
        return 0 if judge(old, new) else 1
    if old:
        print_changes(old.counts, new.counts)
    BASELINE.parent.mkdir(exist_ok=True)
    BASELINE.write_text(json.dumps(asdict(new), indent=2, sort_keys=True) + "\n")
    print(f"wrote {BASELINE.relative_to(ROOT)}")
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (BuildError, OSError) as error:
        sys.exit(f"error: {error}")
