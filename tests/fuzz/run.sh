#!/usr/bin/env bash
# Fuzzes each reader, and prints its totals. The corpus, the logs and any input that finds a fault
# stay in BUILD_FOLDER/findings, so that a later run goes on from there.
# usage: run.sh BUILD_FOLDER SECONDS [READER...]
set -euo pipefail
programs=$(realpath "$1")/tests/fuzz
project=$(realpath "$(dirname "$0")/../..")
readers=(workload run config machine study table search calibration layers npy mtx smtx onnx
  onnx_training pb set report)
(($# == 2)) || readers=("${@:3}")
mkdir -p "$1/findings"
cd "$1/findings"

# seed READER FILE...
seed() {
  mkdir -p "$1"
  cp "${@:2}" "$1"
}

# seed_text READER TEXT...
seed_text() {
  local number
  mkdir -p "$1"
  for ((number = 2; number <= $#; ++number)); do printf '%b' "${!number}" >"$1/seed$number"; done
}

seed workload "$project"/{workloads,tests/fuzz/seeds}/*.yaml "$project"/workloads/published/cases/*.yaml
seed run "$project"/tests/fuzz/seeds/*.yaml
seed config "$project"/tests/fuzz/seeds/*.json
seed search "$project"/tests/fuzz/seeds/studies/*.yaml
seed machine "$project"/configs/*.yaml
seed study "$project"/{workloads,tests/fuzz/seeds}/studies/*.yaml "$project"/workloads/published/*.yaml
seed_text table 'label;params.n;measured.seconds\r\n"a;b";[1];12 us\r\n' 'params.n,machine.tiles\n1,4\n'
seed_text calibration 'params.n,measured.cycles,machine.clock\n1,"1,400",1 GHz\n2,900,2 GHz\n' \
  'machine;measured.seconds;measured.energy.watts;given.size\nbow;1,5 us;2 W;3\nbow;2 us;;4\n'
seed_text layers 'Layer,M,N,K,Sparsity\ng,8,8,8,2:4\n' 'DP1, 9, 9, 3, 3, 4, 2, 2, # a remark\n'
seed_text mtx '%%MatrixMarket matrix coordinate real symmetric\n% x\n3 3 2\n2 1 .5\n3 3 1e1\n' \
  '%%MatrixMarket matrix array integer skew-symmetric\n2 2\n7\n'
seed_text smtx '2, 3, 3\n0 1 3\n2 0 1\n'
seed_text set 'machine.tile.memory=1 MiB' 'ops.y.dims=[0, -1]' 'tensors.x.shape.0=$(ceil(n / 3))'
"$programs/tilesim_fuzz_seeds" . "$project"/tests/fuzz/seeds/*.textproto

# The dictionary is every key and choice in the schemas, so that mutations can spell a new one.
{
  jq -r '.. | .properties? | objects | keys[] + ": "' "$project"/schemas/*.json
  jq -r '.. | (.enum?[]?, .const?) | strings' "$project"/schemas/*.json
} | sort -u | sed 's/.*/"&"/' >words.dict

fuzz() {
  # A valid input may ask for a large tensor, so there is room for the largest that the limits allow.
  TILESIM_READER=$1 "$programs/tilesim_fuzz" "$1" -max_total_time="$2" -max_len=16384 -timeout=60 \
    -rss_limit_mb=8192 -dict=words.dict \
    -artifact_prefix="$1-" -print_final_stats=1 >"$1.log" 2>&1 ||
    { echo "$1: FAILED; see $PWD/$1.log" && return 1; }
  awk -v reader="$1" '$2 == "DONE" {print reader ": " substr($1, 2) " inputs, " $4 " edges"}' "$1.log"
}
export -f fuzz
export programs
printf '%s\n' "${readers[@]}" | xargs -P "$(nproc)" -I{} bash -c 'fuzz "$@"' fuzz {} "$2"
