#!/usr/bin/env bash
# Relearns src/dispatch/threaded/superinstructions.txt from the learning set of workloads.
#
# Usage: scripts/learn_superinstructions.sh [OPTION...]
# The options go to the learner, scripts/learner/main.rs.
set -euo pipefail
cd "$(dirname "$0")/.."

workloads=target/workloads/learning
profiles=target/profiles
scripts/build_workloads.py
cargo build --release --bin vmfast --example learn_superinstructions

rm -rf "$profiles"
mkdir -p "$profiles"
for module in "$workloads"/*.wasm; do
  name=$(basename "$module" .wasm)
  target/release/vmfast profile --steps "$profiles/$name.steps" "$module" |
    cmp - "$workloads/$name.expected"
done

target/release/examples/learn_superinstructions "$@" "$profiles"/*.steps >"$profiles/list"
mv "$profiles/list" src/dispatch/threaded/superinstructions.txt
