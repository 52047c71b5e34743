#!/usr/bin/env bash
# Each way of getting tilesim must give the report that the build itself gives.
# usage: installed.sh BUILD_FOLDER [--fetch]
# With --fetch, the last commit is also built through FetchContent, which takes minutes.
set -euo pipefail
build=$(realpath "$1")
project=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"$build/tilesim" run "$project/workloads/bert_layer.yaml" --json >expected.json

# expect WHAT COMMAND...
expect() {
  "${@:2}" | cmp - expected.json
  echo "ok: $1"
}

# from_python WHAT PYTHON [VARIABLE=VALUE...]
from_python() {
  env -u PYTHONPATH -u TILESIM_PROGRAM "${@:3}" "$2" -B - "$project/workloads/bert_layer.yaml" <<'PYTHON'
import json, pathlib, sys, tilesim
assert pathlib.Path(tilesim.__file__).with_name("py.typed").exists()
assert tilesim.run(sys.argv[1]) == json.load(open("expected.json"))
PYTHON
  echo "ok: $1, from Python"
}

# consumer FOLDER CMAKE_OPTION...
consumer() {
  cmake -S "$project/tests/outside/consumer" -B "$1" -G Ninja --log-level=WARNING "${@:2}" >/dev/null
  cmake --build "$1" --parallel "$(nproc)" --target consumer >"$1.log" || { cat "$1.log" && false; }
  expect "$1" "$1/consumer" "$project/workloads/bert_layer.yaml"
}

# The tree is moved, since nothing in it may depend on where it was put.
cmake --install "$build" --prefix "$work/first" >/dev/null
mv first 'second home'
expect "cmake --install" 'second home/bin/tilesim' run 'second home/share/tilesim/workloads/bert_layer.yaml' --json
from_python "cmake --install" /usr/bin/python3 PYTHONPATH="second home/lib/python3/dist-packages"
consumer find_package -DCMAKE_PREFIX_PATH="$work/second home"

cpack --config "$build/CPackConfig.cmake" -B package >/dev/null
dpkg-deb --extract package/tilesim_*.deb unpacked
expect ".deb" unpacked/usr/bin/tilesim run unpacked/usr/share/tilesim/workloads/bert_layer.yaml --json
from_python ".deb" /usr/bin/python3 PYTHONPATH=unpacked/usr/lib/python3/dist-packages
depends=$(dpkg-deb --field package/tilesim_*.deb Depends)
for library in $(objdump -p unpacked/usr/bin/tilesim | awk '$1 == "NEEDED" {print $2}'); do
  owner=$(dpkg-query --search "*/$(g++ -print-multiarch)/$library" | head -1 | cut -d: -f1)
  [[ $depends == *"$owner"* ]] || { echo "the package does not depend on $owner" >&2 && false; }
done
echo "ok: the package's dependencies"

# pip builds in the source's folder, so it gets a copy. Debian's setuptools spares it the network.
cp -r "$project/python" source
/usr/bin/python3 -m venv --system-site-packages --without-pip environment
environment/bin/python -m pip install --quiet --no-index --no-build-isolation --ignore-installed ./source
from_python pip environment/bin/python PATH="$work/second home/bin:$PATH"

if [[ ${2:-} == --fetch ]]; then
  consumer FetchContent -DTILESIM_REPOSITORY="file://$project" \
    -DTILESIM_COMMIT="$(git -C "$project" rev-parse HEAD)"
fi
