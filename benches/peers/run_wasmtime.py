"""Drives wasmtime through its Python package: `compile WASM OUT` or `run OUT`."""

import sys
import time
from pathlib import Path

# scripts/peers.py installs it under target/peers.
import wasmtime  # type: ignore[import-not-found]


def compile_module(source: str, output: str) -> None:
    module = wasmtime.Module.from_file(wasmtime.Engine(), source)
    Path(output).write_bytes(module.serialize())


def run(compiled: str) -> None:
    """Prints the guest's CPU time on standard error, which leaves out Python's start-up."""
    engine = wasmtime.Engine()
    module = wasmtime.Module.deserialize_file(engine, compiled)
    wasi = wasmtime.WasiConfig()
    wasi.argv = [compiled]
    wasi.inherit_stdout()
    store = wasmtime.Store(engine)
    store.set_wasi(wasi)
    linker = wasmtime.Linker(engine)
    linker.define_wasi()

    start = time.process_time()
    try:
        linker.instantiate(store, module).exports(store)["_start"](store)
    except wasmtime.ExitTrap as ending:
        if ending.code != 0:
            raise
    print(time.process_time() - start, file=sys.stderr)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["compile", source, output]:
            compile_module(source, output)
        case ["run", compiled]:
            run(compiled)
        case _:
            sys.exit(__doc__)
