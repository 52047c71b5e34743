#!/usr/bin/env bash
# A full disk, a closed pipe or a kill must leave every file whole or as it was, and nothing else.
# usage: mishaps.sh TILESIM
set -euo pipefail
tilesim=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir temporary
export TMPDIR=$work/temporary

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Each file of the folder $1, hidden or not, must be as it is in `whole`.
expect_whole_files() {
  local file
  for file in $(ls -A "$1"); do
    # A kill may also come between giving a finished draft a name and renaming it.
    cmp -s "$1/$file" "whole/${file/#.tilesim-*/y.npy}" || fail "$1/$file is not whole"
  done
}

cat >large.yaml <<'YAML'
machine: {tiles: 256}
tensors: {x: {shape: [4096, 4096], data: 1}}
ops: [{name: y, op: relu, inputs: [x]}]
YAML
sed 's/4096/8/g; s/256/4/' large.yaml >small.yaml
echo '{workload: large.yaml, sweep: {run.steps: [1, 2]}}' >study.yaml
"$tilesim" run large.yaml --out whole --dump whole >/dev/null

# A cap on the size of files makes a write fail part of the way, as a full disk does.
cp -r whole full
code=0
(ulimit -f 1 && exec "$tilesim" run large.yaml -m bow --out full) 2>errors.txt >/dev/null || code=$?
((code == 2)) && grep -q 'report.json: cannot write' errors.txt || fail "a full disk gave $code"
diff -r whole full || fail "a full disk changed the folder"
code=0
(ulimit -f 1 && exec "$tilesim" validate study.yaml) 2>errors.txt >/dev/null || code=$?
((code == 2)) && grep -q 'report.json: cannot write' errors.txt || fail "a study's full disk gave $code"
"$tilesim" run large.yaml 2>errors.txt >/dev/full && fail "a full standard output went unnoticed"
grep -q 'standard output' errors.txt || fail "a full standard output was not named"

# The pipe's reader has gone before the program starts.
exec {closed}> >(:)
wait $!
"$tilesim" run large.yaml --out piped >&$closed 2>/dev/null || true
[[ -f piped/trace.json ]] || fail "a closed pipe lost a report"
expect_whole_files piped
echo "{workload: small.yaml, sweep: {run.seed: [$(seq -s, 200)]}}" >seeds.yaml
"$tilesim" sweep seeds.yaml --out swept >&$closed 2>/dev/null || true
[[ -f swept/results.csv && -f swept/results.html ]] || fail "a closed pipe lost a study's results"
"$tilesim" validate study.yaml >&$closed 2>/dev/null || true
[[ -z $(ls -A temporary) ]] || fail "a closed pipe left a temporary folder"

# The kill comes as soon as the program has a file open in the folder.
"$tilesim" run large.yaml --dump killed >/dev/null &
while kill -0 $! 2>/dev/null && [[ $(ls -l /proc/$!/fd 2>/dev/null) != *killed/* ]]; do :; done
kill -KILL $! 2>/dev/null || true
wait $! 2>/dev/null || true
expect_whole_files killed

# A million tiles that hold values need more than a quarter of a gibibyte.
code=0
(ulimit -v $((1 << 18)) && exec "$tilesim" run large.yaml --check --set ops.y.chip=700 \
  --set 'tensors.x.shape=[8]') 2>errors.txt >/dev/null || code=$?
((code == 1)) && grep -q 'out of memory' errors.txt || fail "running out of memory gave $code"

# Memory stays level over many steps: a thousand run under the cap that suits ten.
cat >product.yaml <<'YAML'
tensors: {a: {shape: [1024, 1024], location: host}, b: {shape: [1024, 1024], weight: true}}
ops: [{name: y, op: matmul, inputs: [a, b]}]
YAML
peak_kibibytes() {
  command time --format %M "$tilesim" run product.yaml --set "run.steps=$1" 2>&1 >/dev/null
}
(($(peak_kibibytes 1000) < 2 * $(peak_kibibytes 10))) || fail "memory grows with the steps"
