#!/usr/bin/env bash
# Relearns src/dispatch/threaded/superinstructions.txt from the learning set of workloads.
#
# Usage: scripts/learn_superinstructions.sh [OPTION...]
# The options go to the learner, scripts/learner/main.rs. With --hold-out it only reports.
set -euo pipefail
cd "$(dirname "$0")/.."

workloads=target/workloads/learning
profiles=target/profiles
scripts/build_workloads.py
cargo build --release --bin vmfast --example learn_superinstructions

rm -rf "$profiles"
mkdir -p "$profiles"
record() {
  local name
  name=$(basename "$1" .wasm)
  target/release/vmfast profile --steps "$profiles/$name.steps" "$1" | cmp - "${1%.wasm}.expected"
}
export -f record
export profiles
printf '%s\0' "$workloads"/*.wasm | xargs -0 -P "$(getconf _NPROCESSORS_ONLN)" -I{} bash -c 'record {}'

target/release/examples/learn_superinstructions "$@" "$profiles"/*.steps >"$profiles/list"
if [[ $* != *--hold-out* ]]; then
  mv "$profiles/list" src/dispatch/threaded/superinstructions.txt
fi
