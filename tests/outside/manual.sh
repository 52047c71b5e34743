#!/usr/bin/env bash
# Every tilesim command in the README, the docs and the help must run.
# usage: manual.sh TILESIM
set -euo pipefail
tilesim=$(realpath "$1")
project=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir build
ln -s "$tilesim" build/tilesim
ln -s "$project/workloads" workloads
PATH=$work/build:$PATH

# The files that the manual takes for the user's own.
sed -n '/^# layer.yaml/,/^```/p' "$project/README.md" | sed '$d' >layer.yaml
protoc --proto_path=/usr/include --encode=onnx.ModelProto onnx/onnx.proto >model.onnx <<'TEXT'
opset_import { version: 17 }
graph {
  input { name: "x" type { tensor_type { elem_type: 1 shape { dim { dim_value: 8 } } } } }
  node { op_type: "Relu" input: "x" output: "y" }
  output { name: "y" }
}
TEXT
echo '{tensors: {x: {shape: [8]}}, ops: [{name: image, op: tanh, inputs: [x]}]}' >image.yaml
tilesim run image.yaml --dump . >/dev/null

{
  awk '/^```/ {inside = $0 == "```sh"} inside' "$project/README.md" "$project"/docs/*.md
  for command in '' run plan ir convert machines sweep compare validate search calibrate; do
    tilesim $command --help | sed -n 's/^  tilesim/tilesim/p'
  done
} | grep -E '^(build/)?tilesim ' | grep -v -e --slurm >commands.txt # slurm.sh tests those.

while read -r command; do
  echo "$command"
  bash -c "$command" >output.txt 2>&1 </dev/null || { cat output.txt && false; }
done <commands.txt
echo "ok: $(wc -l <commands.txt) commands"
