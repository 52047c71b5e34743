#!/usr/bin/env bash
# Input past each limit of docs/limits.md must be refused before the work starts: under a cap of
# 1 GiB of memory and one second of processor time.
# usage: limits.sh TILESIM
set -euo pipefail
tilesim=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
failures=0

# refused LIMIT ARGUMENT...: the message must name the limit.
refused() {
  local code=0
  (ulimit -v $((1 << 20)) -t 1 && exec "$tilesim" "${@:2}") >out.txt 2>errors.txt || code=$?
  if ((code != 2)) || ! grep -qF -- "$1" errors.txt; then
    echo "FAILED with exit code $code, for '$1': ${*:2}" | cut -c1-200
    head -c 300 errors.txt
    failures=$((failures + 1))
  fi
}

# repeated TEXT TIMES
repeated() {
  awk -v text="$1" -v times="$2" 'BEGIN { while (times--) printf "%s", text }'
}

cat >sum.yaml <<'YAML'
params: {n: 1}
tensors: {x: {shape: [8192, 8]}}
ops: [{name: y, op: reduce, inputs: [x], dims: [1]}]
YAML

# Files
truncate -s 17M large.yaml large.csv
refused 16,777,216 run large.yaml
refused 16,777,216 run large.csv
echo 'sweep: {rows: {file: large.csv}}' >study.yaml
refused 16,777,216 sweep study.yaml --out out
repeated '[' 100000 >deep.yaml
refused 'limit of 64' run deep.yaml
{
  echo 'a0: &a0 [1, 1]'
  for level in {1..40}; do echo "a$level: &a$level [*a$((level - 1)), *a$((level - 1))]"; done
} >aliases.yaml
refused 2,000,000 run aliases.yaml
echo "params: {n: [$(repeated 1, 8000000)1]}" >flow.yaml
refused 2,000,000 run flow.yaml
repeated '- 1\n' 4000000 >block.yaml
refused 2,000,000 run block.yaml
repeated '[' 16000000 >brackets.yaml
refused 2,000,000 run brackets.yaml
repeated 'a,1,1,1\n' 2000000 >cells.csv
refused 2,000,000 run cells.csv
head -50001 cells.csv >layers.csv
refused 50,000 run layers.csv
printf '\x93NUMPY\x02\x00\xff\xff\xff\x7f' >header.npy
refused 1,048,576 run sum.yaml --set tensors.x.data=header.npy
truncate -s 2147483647 large.onnx
refused 2,147,483,646 run large.onnx
echo 'extends: loop.yaml' >loop.yaml
refused 'limit of 32' machines loop.yaml
echo 'ops: [{name: y, op: call, file: self.yaml}]' >self.yaml
refused 'limit of 32' run self.yaml

# Studies
values=$(seq -s, 101)
echo "{workload: sum.yaml, sweep: {params.n: [$values], run.seed: [$values], run.steps: [$values]}}" >study.yaml
refused 1,000,000 sweep study.yaml --out out
values=$(seq -s, 10000)
echo "{workload: sum.yaml, minimize: \$(cycles), sweep: {params.n: [$values], run.seed: [$values],
  run.steps: [$values], machine.tiles: [$values]}}" >search.yaml
refused 1,000,000,000,000,000 search search.yaml --out out
refused 1000000 search study.yaml --out out --budget 1000001
refused 1000000 calibrate study.yaml --fit sync.cycles --folds 1000001

# Language models
cat >config.json <<'JSON'
{"model_type": "gpt2", "n_embd": 8, "n_head": 2, "n_layer": 2, "vocab_size": 8}
JSON
sed 's/"vocab_size": 8/"vocab_size": 16777217/' config.json >wide.json
refused 16,777,216 run wide.json
refused 16,777,216 run config.json --set params.context=16777217
refused 100,000 run config.json --set params.layers=100000
refused 4,096 run config.json --set params.tensor_parallel=64 --set params.data_parallel=65
truncate -s 17M large.json
refused 16,777,216 run large.json

# Tensors and ops
refused 4,096 run sum.yaml --set "params.n=$(repeated a 5000)"
{
  echo 'params:'
  for level in {1..65}; do echo "  p$level: \$p$((level + 1))"; done
  echo '  p66: 1'
} >params.yaml
refused 'limit of 64' run params.yaml
refused 32 run sum.yaml --set "tensors.x.shape=[$(repeated 1, 32)1]"
refused limit run sum.yaml --set 'tensors.x.shape=[1e9, 1e9]'
echo 'ops: [{name: y, op: call, file: sum.yaml, repeat: 1000}]' >many.yaml
refused 100,000 run many.yaml --set ops.y.repeat=100001
echo 'ops: [{name: y, op: call, file: many.yaml, repeat: 1000}]' >more.yaml
refused 100,000 run more.yaml
echo '{tensors: {x: {shape: [8192]}}, ops: [{name: y, op: relu, inputs: [x]}]}'  | tee relu.yaml >relu_layer.yaml
refused 100,000 run relu.yaml --set 'ops=[{name: y, op: call, file: relu_layer.yaml, inputs: {x: x}, repeat: 1000}]' \
  --set run.batch_serialization.factor=4096
op() { echo "ops=[{name: y, inputs: [x], op: $1}]"; }
refused 16,777,216 run sum.yaml --set "$(op 'sparse_fc, weights: {shape: [2e7, 8], density: 0.1}')"
refused 200,000,000 run sum.yaml --set 'tensors.x.shape=[1, 1e6]' \
  --set "$(op 'sparse_fc, weights: {shape: [1e6, 1e6], density: 0.1}')"
printf '%%%%MatrixMarket matrix coordinate real general\n1000000 1000000 300000000\n' >many.mtx
refused 200,000,000 run sum.yaml --set "$(op 'sparse_fc, weights: {file: many.mtx}')"
refused 1,048,576 run sum.yaml --set 'tensors.x.shape=[1, 1, 8, 8]' --set "$(op 'max_pool, kernel: 2e6')"
refused 100,000 run sum.yaml --set 'tensors.x.shape=[8, 8]' --set "$(op 'matmul, plan_rank: 1e6')" \
  --set 'ops.y.inputs=[x, x]'
refused 4,000,000 run sum.yaml --set machine.tiles=4000 \
  --set 'ops=[{name: y, op: exchange, pattern: all_to_all, bytes: 4}]'
refused 4,000,000 run sum.yaml --set 'tensors.x.shape=[4000, 2, 4000, 2, 400, 2]' --set 'ops.y.dims=[1, 3, 5]'
refused 17,179,869,184 run sum.yaml --check --set 'tensors.x.shape=[1e5, 1e5]' --set machine.tile.memory=1GiB
refused 'at least' run sum.yaml --check --set 'tensors.x.shape=[32768, 65537]'
refused 'at least' run config.json --check --set params.width=4096 --set params.hidden=16384 \
  --set params.layers=40 --set run.place=chips
refused 'dense form' run sum.yaml --dump out --set 'tensors.x.shape=[1, 1e5]' --set train.loss=y \
  --set "$(op 'sparse_fc, weights: {shape: [1e5, 1e5], density: 1e-6}')"
refused bits run sum.yaml --set 'tensors.x.shape=[1e7, 1e7]' --set "$(op matmul)" --set 'ops.y.inputs=[x, x]'

# Runs and machines
refused 1,000,000,000,000 run sum.yaml --set run.steps=2e12
refused 10,000,000 run sum.yaml --check --set run.steps=10000001
refused 4,096 run sum.yaml --set run.batch_serialization.factor=4097
refused 1,024 run sum.yaml --set run.prefetch_depth=1025
refused 1,023 run sum.yaml --set ops.y.stage=1024
refused 9,999 run sum.yaml --set ops.y.execution_phase=10000
refused 65,536 run sum.yaml --set machine.tiles=65537
refused 4,096 run sum.yaml --set machine.chips=4097
refused 2,097,152 run sum.yaml --set ops.y.chip=2000
refused 2,097,152 run sum.yaml --check --set run.replicas=1425
refused 'lower run.steps' run sum.yaml --set run.steps=1e12 --set 'tensors.x.shape=[8192, 8192]'
refused 256 run sum.yaml --out out --vcd "$(seq -s, 0 256)"
refused 4,096 run sum.yaml --set run.replicas=4097
refused 4,096 run sum.yaml --set run.place=chips --set run.chips_per_replica=4097
refused 1,024 run sum.yaml --set run.place=stages --set run.chips_per_replica=1025
cat >long.yaml <<'YAML'
machine: {tiles: 64, clock: 1 MHz}
ops:
  - {name: long, op: exchange, pattern: gather, bytes: 1 TiB}
  - {name: next, op: exchange, pattern: gather, bytes: 4, chips: [0, 1], after: [long]}
YAML
refused '100 simulated days' run long.yaml

# Training
training=(run sum.yaml --set tensors.x.weight=true --set train.loss=y)
refused 1,000,000 "${training[@]}" --set train.accumulation=1000001
refused 1,000,000,000,000 "${training[@]}" --set train.accumulation=1e6 --set run.steps=1000001
refused 10,000,000 "${training[@]}" --set train.accumulation=1e6 --set run.steps=1e6 --check
refused 10,000,000 "${training[@]}" --set train.accumulation=1e6 --set run.steps=11 --dump out

((failures == 0))
