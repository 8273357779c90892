#!/usr/bin/env python3
"""Builds the programs of benches/workloads into target/workloads/SET/NAME.wasm."""

import argparse
import functools
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import time
import tomllib
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCE = ROOT / "benches" / "workloads"
OUTPUT = ROOT / "target" / "workloads"
CACHE = OUTPUT / "cache"
CARGO_HOME = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
REGISTRY = CARGO_HOME / "registry" / "src"

WASI = "--target=wasm32-wasi"
C_FEATURES = ["-mbulk-memory", "-mnontrapping-fptoint", "-mno-reference-types"]
# When linking at any other level, Clang runs wasm-opt if it happens to be installed.
WASI_LINK = [WASI, "-O0"]

TOOL_HINTS = {
    "cargo": "install Rust",
    "clang++-19": "install Debian's clang-19",
    "clang-19": "install Debian's clang-19",
    "micromamba": "it downloads Go and the source of Rust's standard library",
    "rustc": "install Rust",
    "wasm-ld-19": "install Debian's lld-19",
    "wasm-opt": "install Debian's binaryen",
}
WASI_LIBRARY_PACKAGES = {
    "libc.a": "wasi-libc",
    "libc++.a": "libc++-19-dev-wasm32",
    "libc++abi.a": "libc++abi-19-dev-wasm32",
    "libclang_rt.builtins-wasm32.a": "libclang-rt-19-dev-wasm32",
}
GO_PACKAGE = "go-nocgo=1.26.3"


class BuildError(Exception):
    """A failure whose message tells the user what went wrong."""


@dataclass(frozen=True)
class Program:
    """One entry of workloads.toml, which describes the fields."""

    name: str
    driver: Path
    libraries: str = ""
    licence: str = ""
    crates: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    include: list[str] = field(default_factory=list)
    flags: str = ""
    wasm_flags: str = ""
    optimise: str = ""
    wasm_opt: bool = False

    @property
    def module(self) -> Path:
        return OUTPUT / self.driver.parent.name / f"{self.name}.wasm"

    @property
    def expected(self) -> Path:
        return self.driver.with_suffix(".expected")


def load_programs() -> dict[str, Program]:
    manifest = tomllib.loads((SOURCE / "workloads.toml").read_text())
    programs = {}
    for set_name, entries in manifest.items():
        for name, entry in entries.items():
            driver = SOURCE / set_name / f"{name}.{entry.pop('language')}"
            programs[name] = Program(name, driver, **entry)
    return programs


def require(tool: str) -> None:
    if shutil.which(tool) is None:
        hint = TOOL_HINTS.get(tool, "it is not an executable file")
        raise BuildError(f"missing tool: {tool} ({hint})")


def run(
    command: Sequence[str | Path],
    cwd: Path = SOURCE,
    env: Mapping[str, str] | None = None,
) -> str:
    """Runs a command and returns its standard output."""
    words = [str(word) for word in command]
    require(words[0])
    result = subprocess.run(
        words,
        cwd=cwd,
        env={**os.environ, **(env or {})},
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode != 0:
        raise BuildError(
            f"{shlex.join(words)}\nexited with {result.returncode}:\n{result.stderr}"
        )
    return result.stdout


def digest(settings: object, files: Sequence[Path]) -> str:
    state = hashlib.sha256(repr(settings).encode())
    for file in files:
        state.update(file.read_bytes())
    return state.hexdigest()[:20]


def headers() -> list[Path]:
    return sorted((SOURCE / "include").rglob("*.h"))


@functools.cache
def wasi_library(name: str) -> Path:
    """Finds a library that Clang links WASI programs against."""
    require("wasm-ld-19")
    query = (
        "-print-libgcc-file-name" if "clang_rt" in name else f"-print-file-name={name}"
    )
    path = Path(run(["clang-19", WASI, query]).strip())
    if not path.is_file():
        package = WASI_LIBRARY_PACKAGES[name]
        raise BuildError(f"missing library: {name} (install Debian's {package})")
    return path


def wasi_libc() -> Path:
    wasi_library("libclang_rt.builtins-wasm32.a")
    return wasi_library("libc.a")


def conda_package(spec: str, probe: str, *options: str) -> Path:
    """Installs a conda-forge package in the cache and returns the path `probe` in it."""
    prefix = CACHE / spec.replace("=", "-")
    if not (prefix / probe).exists():
        create = ["micromamba", "create", "--quiet", "--yes", "--prefix", str(prefix)]
        run([*create, "--channel", "conda-forge", *options, spec])
    return prefix / probe


def crate_source(spec: str) -> Path:
    """Downloads the crate NAME@VERSION and returns the folder that holds it."""
    pattern = "*/" + spec.replace("@", "-")
    if not any(REGISTRY.glob(pattern)):
        run(["cargo", "info", "--quiet", spec.partition("+")[0]])
    for folder in sorted(REGISTRY.glob(pattern)):
        return folder
    raise BuildError(f"Cargo did not unpack {spec} under {REGISTRY}")


def find(crates: Sequence[Path], patterns: Sequence[str]) -> list[Path]:
    """Expands each pattern in every crate."""
    paths = []
    for pattern in patterns:
        matches = [path for crate in crates for path in sorted(crate.glob(pattern))]
        if not matches:
            raise BuildError(f"nothing matches {pattern}")
        paths += matches
    return paths


def compile_object(source: Path, flags: Sequence[str]) -> Path:
    """Compiles one C or C++ file, unless the cache holds the result."""
    if source.suffix == ".c":
        command = ["clang-19", *flags, "-c", str(source)]
    else:
        command = [
            "clang++-19",
            "-std=c++17",
            "-fno-exceptions",
            *flags,
            "-c",
            str(source),
        ]
    # Only the drivers include workload.h.
    is_driver = source.is_relative_to(SOURCE)
    inputs = [path for path in headers() if is_driver or path.name != "workload.h"]
    output = CACHE / "objects" / f"{source.stem}-{digest(command, [source, *inputs])}.o"
    if not output.exists():
        output.parent.mkdir(exist_ok=True)
        run([*command, "-o", output])
    return output


def build_c(program: Program, native: bool) -> Path:
    crates = [crate_source(spec) for spec in program.crates]
    sources = [
        path
        for path in find(crates, program.sources)
        if path.name not in program.exclude
    ]
    flags = ["-w", "-ffp-contract=off", "-Iinclude", *shlex.split(program.flags)]
    flags += [f"-I{folder}" for folder in find(crates, program.include)]
    flags += [f"-ffile-prefix-map={folder}=." for folder in [SOURCE, *crates]]
    is_cpp = program.driver.suffix == ".cpp"
    if native:
        link = ["-lm"]
    else:
        wasi_libc()
        if is_cpp:
            wasi_library("libc++.a")
            wasi_library("libc++abi.a")
        extra = shlex.split(program.wasm_flags)
        flags += [WASI, *C_FEATURES, f"-O{program.optimise or 2}", *extra]
        link = [
            *WASI_LINK,
            *extra,
            "-Wl,-z,stack-size=1048576,--stack-first,--strip-debug",
        ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        compile_one = functools.partial(compile_object, flags=flags)
        objects = list(pool.map(compile_one, [program.driver, *sources]))
    output = linked_path(program, native)
    run(["clang++-19" if is_cpp else "clang-19", *objects, *link, "-o", output])
    return output


def linked_path(program: Program, native: bool) -> Path:
    folder = CACHE / ("native" if native else "wasm")
    folder.mkdir(exist_ok=True)
    return folder / program.name


@functools.cache
def rust_toolchain() -> Path:
    """Copies the Rust toolchain and adds the source of the standard library.

    Cargo can then compile that for WASI, so no installed WebAssembly target is needed.
    """
    version = run(["rustc", "--version"]).split()[1]
    toolchain = CACHE / f"rust-{version}"
    rustlib = toolchain / "lib" / "rustlib"
    if not (rustlib / "src").exists():
        source = conda_package(f"rust-src={version}", "lib/rustlib/src", "--no-deps")
        sysroot = Path(run(["rustc", "--print", "sysroot"]).strip())
        host = run(["rustc", "--print", "host-tuple"]).strip()
        shutil.rmtree(toolchain, ignore_errors=True)
        rustlib.mkdir(parents=True)
        shutil.copytree(sysroot / "bin", toolchain / "bin")
        for library in (sysroot / "lib").glob("*.so*"):
            shutil.copy(library, toolchain / "lib")
        (rustlib / host).symlink_to(sysroot / "lib" / "rustlib" / host)
        (rustlib / "src").symlink_to(source)
    return toolchain / "bin"


def build_rust(program: Program, native: bool) -> Path:
    name = program.name
    select = ["--quiet", "--locked", "--bin", name, "--features", name]
    if native:
        target = CACHE / "cargo-native"
        run(["cargo", "build", *select, "--profile=native", "--target-dir", target])
        return target / "native" / name

    tools = rust_toolchain()
    if not any(REGISTRY.glob("*")):
        run(["cargo", "fetch", "--quiet", "--locked"])
    flags = ["-Clink-self-contained=no", "-Clinker=clang-19", f"-L{wasi_libc().parent}"]
    flags += [f"-Clink-arg={argument}" for argument in WASI_LINK]
    flags += [f"--remap-path-prefix={CACHE}=."]
    flags += [
        f"--remap-path-prefix={path}=crates" for path in sorted(REGISTRY.glob("*"))
    ]
    flags += shlex.split(program.wasm_flags)
    # Other flags mean another standard library, which must not evict the usual one.
    target = CACHE / (f"cargo-{name}" if program.wasm_flags else "cargo")
    command: list[str | Path] = [tools / "cargo", "rustc", *select, "--release"]
    command += ["-Zbuild-std=std,panic_abort", "--target=wasm32-wasip1"]
    command += ["--target-dir", target]
    if program.optimise:
        command += ["--", f"-Copt-level={program.optimise}"]
    env = {
        "CARGO_ENCODED_RUSTFLAGS": "\x1f".join(flags),
        "RUSTC": str(tools / "rustc"),
        "RUSTC_BOOTSTRAP": "1",
    }
    run(command, env=env)
    return target / "wasm32-wasip1" / "release" / f"{name}.wasm"


def build_go(program: Program, native: bool) -> Path:
    go = conda_package(GO_PACKAGE, "bin/go")
    env = {"CGO_ENABLED": "0", "GOCACHE": str(CACHE / "go"), "GOTOOLCHAIN": "local"}
    if not native:
        env |= {"GOOS": "wasip1", "GOARCH": "wasm"}
    output = linked_path(program, native)
    run([go, "build", "-trimpath", "-o", output, program.driver], env=env)
    return output


def build(program: Program, native: bool) -> Path:
    """Compiles a program and returns the executable or module, in the cache."""
    builders = {".c": build_c, ".cpp": build_c, ".go": build_go, ".rs": build_rust}
    return builders[program.driver.suffix](program, native)


def shared_inputs(program: Program) -> list[Path]:
    match program.driver.suffix:
        case ".rs":
            return [SOURCE / name for name in ("Cargo.toml", "Cargo.lock", "lib.rs")]
        case ".go":
            return []
        case _:
            return headers()


def update_module(program: Program) -> bool:
    """Builds NAME.wasm unless it is up to date. Returns whether it did."""
    stamp = CACHE / "stamps" / program.name
    key = digest(program, [Path(__file__), program.driver, *shared_inputs(program)])
    if program.module.exists() and stamp.exists() and stamp.read_text() == key:
        return False
    stamp.unlink(missing_ok=True)
    if program.wasm_opt:
        require("wasm-opt")
    module = build(program, native=False)
    program.module.parent.mkdir(exist_ok=True)
    if program.wasm_opt:
        features = ["bulk-memory", "nontrapping-float-to-int", "sign-ext"]
        options = ["-O2", "--debuginfo", *(f"--enable-{name}" for name in features)]
        run(["wasm-opt", *options, module, "-o", program.module])
    else:
        shutil.copyfile(module, program.module)
    stamp.parent.mkdir(exist_ok=True)
    stamp.write_text(key)
    return True


def update(program: Program, record: bool) -> None:
    start = time.monotonic()
    built = update_module(program)
    if record:
        program.expected.write_text(run([build(program, native=True)], cwd=CACHE))
    if not program.expected.exists():
        raise BuildError(f"{program.expected.name} is missing: run with --record")
    shutil.copyfile(program.expected, program.module.with_suffix(".expected"))
    if built or record:
        action = "built" if built else "recorded"
        print(
            f"{action} {program.name} in {time.monotonic() - start:.0f} s", flush=True
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--record",
        action="store_true",
        help="also rewrite NAME.expected with what a native build prints",
    )
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="programs to build (default: all)"
    )
    arguments = parser.parse_args()
    programs = load_programs()
    if unknown := [name for name in arguments.names if name not in programs]:
        parser.error(f"unknown program: {', '.join(unknown)}")

    CACHE.mkdir(parents=True, exist_ok=True)
    failed = []
    for name in arguments.names or programs:
        try:
            update(programs[name], arguments.record)
        except (BuildError, OSError) as error:
            print(f"error: {name}: {error}", file=sys.stderr, flush=True)
            failed.append(name)
    if failed:
        print(f"not built: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
