#!/usr/bin/env bash
# Checks that the README, the docs and the help are true to the program:
# - Every tilesim command in the help or in an `sh` block runs. If it is meant to fail, its line
#   ends with a comment such as `# exits with 3`.
# - Every line of an `output` block is printed by some command. `...` marks lines that are left out.
# - The examples of the Python page run.
# - Every relative link resolves.
# A `yaml` block that starts with a comment such as `# layer.yaml` is saved under that name first.
# usage: manual.sh TILESIM
set -euo pipefail
tilesim=$(realpath "$1")
project=$(realpath "$(dirname "$0")/../..")
pages=("$project/README.md" "$project"/docs/guides/*.md "$project"/docs/*.md)
failures=0

fail() {
  echo "FAILED: $*"
  failures=$((failures + 1))
}

# blocks LANGUAGE PAGE... prints the lines of the pages' code blocks in that language.
blocks() {
  awk -v fence='```'"$1" '/^```/ {inside = $0 == fence; next} inside' "${@:2}"
}

save_named_yaml_blocks() {
  awk '/^```/ {file = ""}
       previous == "```yaml" && /^# [a-z_0-9]+\.yaml$/ {file = $2}
       file {print >file}
       {previous = $0}' "${pages[@]}"
}

# Makes the model and the array that the manual takes for the user's own.
make_model_and_input() {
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
}

help_examples() {
  local command
  for command in '' run plan ir convert machines sweep compare validate search calibrate; do
    tilesim $command --help | sed -n 's/^  tilesim/tilesim/p'
  done
}

# Prints each distinct command once, on one line. slurm.sh tests the commands with --slurm.
commands() {
  { blocks sh "${pages[@]}" && help_examples; } |
    sed -E -e ':join; /\\$/ {N; s/ *\\\n */ /; b join}' \
      -e 's|^build/||; /# exits with/! s/ +# .*//' |
    grep '^tilesim ' | grep -v -e --slurm | awk '!seen[$0]++'
}

run_commands() {
  local command expected status
  commands >commands.txt
  while read -r command; do
    echo "$command"
    expected=0 status=0
    if [[ $command =~ \#\ exits\ with\ ([0-9]+) ]]; then expected=${BASH_REMATCH[1]}; fi
    bash -c "$command" >output.txt 2>&1 </dev/null || status=$?
    ((status == expected)) || fail "it exited with $status, not $expected: $(tail output.txt)"
    cat output.txt >>printed.txt
  done <commands.txt
}

check_quoted_output() {
  local page line
  for page in "${pages[@]}"; do
    while IFS= read -r line; do
      grep -qxF -e "$line" printed.txt || fail "${page#"$project/"}: no command printed: $line"
    done < <(blocks output "$page" | grep -vxF -e '...' -e '')
  done
}

# Debian's own Python is the one that has its pandas.
run_python_examples() {
  blocks python "$project/docs/python.md" >examples.py
  PYTHONPATH=$project/python /usr/bin/python3 -B examples.py || fail "the Python examples"
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir bin
ln -s "$tilesim" bin/tilesim
ln -s "$project/workloads" workloads
PATH=$work/bin:$PATH

/usr/bin/python3 "$project/tests/outside/links.py" || fail "the links"
save_named_yaml_blocks
make_model_and_input
run_commands
check_quoted_output
run_python_examples
echo "$(wc -l <commands.txt) commands, $failures failures"
((failures == 0))
