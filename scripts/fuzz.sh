#!/usr/bin/env bash
# Runs the differential test on new seeds, and then each fuzz target, for SECONDS each.
#
# Usage: scripts/fuzz.sh [SECONDS]    (600 by default; needs `cargo install --locked cargo-fuzz`)
#
# Fuzzed builds are instrumented, and so run `threaded` through its trampoline, with debug
# assertions. The differential test runs it as released. Finds are left in fuzz/artifacts.
set -euo pipefail
cd "$(dirname "$0")/.."

duration=${1:-600}
if [[ $# -gt 1 || ! $duration =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: scripts/fuzz.sh [SECONDS]" >&2
  exit 2
fi
if ! cargo fuzz --version >/dev/null 2>&1; then
  echo "cargo-fuzz is missing: run 'cargo install --locked cargo-fuzz'" >&2
  exit 1
fi

batch=20000
first=${VMFAST_SEED:-$(($(date +%s) * 1000000))}
seed=$first
cargo test --release --test wasm --no-run
SECONDS=0
while ((SECONDS < duration)); do
  VMFAST_SEED=$seed VMFAST_MODULES=$batch cargo test --quiet --release --test wasm differential::
  seed=$((seed + batch))
done
echo "$((seed - first)) modules agreed, from seed $first"

mkdir -p fuzz/corpus/{image,assembler}
cp bytecode/*.vasm bytecode/*.wat fuzz/corpus/assembler
cargo build --quiet --release
for source in bytecode/*.vasm; do
  target/release/vmfast build "$source" -o "fuzz/corpus/image/$(basename "$source").vmi"
done
VMFAST_CORPUS=$PWD/fuzz/corpus/image VMFAST_MODULES=200 \
  cargo test --quiet --release --test wasm differential::

for target in image assembler differential; do
  cargo fuzz run --sanitizer none --debug-assertions "$target" -- \
    -max_total_time="$duration" -max_len=16384 -timeout=10
done
