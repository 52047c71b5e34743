#!/usr/bin/env bash
# Makes each kind of page, and runs probe.js on it in headless Chromium.
set -euo pipefail
tilesim=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT

cat >w.yaml <<'YAML'
machine: {tiles: 40}
run: {replicas: 2}
params: {n: 64}
tensors:
  x: {shape: [$n, 64], location: remote}
  w: {shape: [64, 64], weight: true}
ops:
  - {name: y, op: matmul, inputs: [x, w]}
  - {name: "</script><i id=markup>", op: all_reduce, inputs: [y]}
YAML
cat >s.yaml <<'YAML'
workload: w.yaml
sweep:
  design:
    - {label: "</script><i id=markup>", measured.cycles: 30000}
    - {label: small, machine.tile.memory: 4 KiB}
  params.n: [16, 256]
  ops.y.plan_rank: [0, 1, 99999]
columns: {per_row: $(cycles / n)}
YAML

flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
  --disable-component-update --disable-sync --user-data-dir=profile "--window-size=1280,900")
((EUID != 0)) || flags+=(--no-sandbox)

passed=0
failed=0

# probe PAGE CANVASES TEXT...: the page draws so many canvases, and shows each text.
probe() {
  local page=$1 expected="canvases $2; faults: none" found text
  {
    sed 's|<body>|&<script>faults = []; onerror = message => faults.push(message)</script>|' "$page"
    printf '<script>%s</script>' "$(<"$here/probe.js")"
  } >probed.html
  found=$(timeout 120 chromium "${flags[@]}" --dump-dom "file://$PWD/probed.html" 2>/dev/null) || true
  for text in "$expected" "${@:3}"; do
    if [[ $found == *"$text"* ]]; then
      passed=$((passed + 1))
    else
      failed=$((failed + 1))
      echo "$page lacks '$text': ${found:0:400}"
    fi
  done
}

name='&lt;/script&gt;&lt;i id=markup&gt;'
"$tilesim" run w.yaml --out one --check >/dev/null
probe one/report.html 4 "$name" "Values" "partition" "tip: chip 0, tile"
"$tilesim" run w.yaml --out many --set 'run={replicas: 64, steps: 500, io_tiles: 32}' &>/dev/null
probe many/report.html 4 "first 4 of 64 chips" "steps like those before" "Hidden IO"
"$tilesim" run w.yaml --out over --set machine.tiles=1 --set machine.tile.memory=4KiB &>/dev/null || true
probe over/report.html 4 "it does not fit"
"$tilesim" plan w.yaml --out plan >/dev/null
probe plan/report.html 0 "partition" "only a run tells"
"$tilesim" validate s.yaml --out study >/dev/null
probe study/results.html 2 "$name" "★" "no_plan" "per_row"
probe study/validation.html 2 "$name" "regret" "matmul"
mkdir suite
sed 's|w.yaml|../w.yaml|; s|ops.y.plan_rank.*||' s.yaml >suite/measured.yaml
echo 'measurements: {source: "</script><i id=markup>", fitted: [sync.cycles]}' >>suite/measured.yaml
cat >suite/models.yaml <<'YAML'
workload: {tensors: {x: {shape: [64, 64]}}, ops: [{name: y, op: reduce, inputs: [x], dims: [0]}]}
sweep: {ops.y.cost_model: [vendor, corrected]}
YAML
"$tilesim" validate suite --out suite/out >/dev/null
probe suite/out/validation.html 0 "$name" "sync.cycles" "reduce, corrected"
probe suite/out/models/validation.html 1 "Mean gain"

echo "pages: $passed passed, $failed failed"
((failed == 0))
