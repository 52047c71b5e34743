#include "sim/input/formats/npy.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/onnx.hpp"

namespace tilesim {
namespace {

struct WithLayer : OnnxModel {
  WithLayer() {
    input("x", {"batch", "2"}).node("MatMul", {"x", "w$1"}, {"h"}).node("Relu", {"h"}, {"y"});
  }

  void store_weights_in(const std::string& location) {
    raw("initializer { name: 'w$1' data_type: 1 dims: [2, 1] data_location: EXTERNAL "
        "external_data { key: 'location' value: '" +
        location + "' } external_data { key: 'offset' value: '4' } }");
  }
};

}  // namespace

TEST_CASE_METHOD(OnnxModel, "Every operator that is not supported is listed, with its nodes",
                 "[onnx]") {
  input("x", {"2"}).node("Det", {"x"}, {"a"}).node("DFT", {"a"}, {"b"}).node("Det", {"b"}, {"y"});
  raw("node { op_type: 'Relu' domain: 'other' name: 'odd' }");
  const Reply reply = run();
  CHECK(reply.code == 2);
  CHECK_THAT(reply.errors, Contains("m.onnx") && Contains("Det at 'a', 'y'") &&
                               Contains("DFT at 'b'") && Contains("other.Relu at 'odd'"));
}

TEST_CASE_METHOD(OnnxModel, "A type that is not supported is named in words", "[onnx]") {
  constexpr int four_bit_integers = 22;
  input("x", {"2"}, four_bit_integers).node("Identity", {"x"}, {"y"});
  CHECK_THAT(run().errors, Contains("input 'x'") && Contains("int4 is not supported"));
}

TEST_CASE_METHOD(OnnxModel, "An input that steers a shape must be given, and cannot be mapped",
                 "[onnx]") {
  input("n", {"1"}, longs).constant("x", {4}, {5, 6, 7, 8}).integers("one", {1});
  node("Add", {"n", "one"}, {"end"}).node("Slice", {"x", "one", "end"}, {"part"});
  node("Cast", {"n"}, {"real"}, {"name: 'to' i: 1"}).node("Mul", {"part", "real"}, {"y"});
  CHECK_THAT(run().errors, Contains("'n' steers it") && Contains("--input"));
  const std::string option = given({1}, {2});
  CHECK(result({option}) == Numbers{12, 14});
  const std::string caller = scratch.write("w.yaml", R"(machine: {tiles: 8}
tensors: {other: {shape: [1], dtype: int64, data: 3}}
ops: [{name: y, op: call, file: m.onnx, inputs: {n: other}}])");
  CHECK(command({"run", caller, option}).code == 2);
}

TEST_CASE_METHOD(WithLayer, "A symbolic dimension is bound by params", "[onnx]") {
  constant("w$1", {2, 1}, {1, 2});
  CHECK_THAT(run().errors, Contains("--set params.batch=1"));
  CHECK_THAT(run({"--set", "params.bach=1"}).errors, Contains("batch"));
  CHECK(report({"--set", "params.batch=5"})["ops"][0]["flops"] == 20);
  CHECK_THAT(run({given({3}, {})}).errors, Contains("has shape [3]"));
}

TEST_CASE_METHOD(WithLayer, "A model that is cut short anywhere is refused by name", "[onnx]") {
  const std::string whole = read_file(constant("w$1", {2, 1}, {1, 2}).saved());
  for (std::size_t length = 0; length < whole.size(); length += 3) {
    const Reply reply = command({"plan", scratch.write("cut.onnx", whole.substr(0, length))});
    CHECK(reply.code == 2);
    CHECK_THAT(reply.errors, Contains("cut.onnx"));
  }
}

TEST_CASE_METHOD(WithLayer,
                 "External weights are read only for values, and only from the model's folder",
                 "[onnx]") {
  const std::array<float, 3> stored{9, 1, 2};
  const std::string bytes(reinterpret_cast<const char*>(stored.data()), sizeof stored);
  const std::string data = given({1, 2}, {3, 4});
  const Scratch elsewhere;
  SECTION("beside it") {
    store_weights_in("w.bin");
    CHECK(run({data}).code == 0);
    CHECK_THAT(run({data, "--check"}).errors, Contains("'w.bin', which is not there"));
    scratch.write("w.bin", bytes);
    CHECK(result({data}) == Numbers{11});
  }
  SECTION("elsewhere") {
    const std::string outside = elsewhere.write("w.bin", bytes);
    std::filesystem::create_symlink(outside, scratch.path("link"));
    store_weights_in(GENERATE(0, 1) == 0
                         ? std::filesystem::relative(outside, scratch.path("")).string()
                         : "link");
    CHECK_THAT(run({data, "--check"}).errors, Contains("outside the model's folder"));
  }
}

TEST_CASE_METHOD(WithLayer, "A converted model gives the same report and values", "[onnx]") {
  constant("w$1", {2, 1}, {1, 2});
  const Strings options{given({2, 2}, {3, 4, -1, 0}), "--dtype=half", "--set", "run.steps=3"};
  Strings words{"convert", saved(), "--set", "machine.tiles=8"};
  words.insert(words.end(), options.begin(), options.end());
  const std::string workload = scratch.write("w.yaml", command(words).out);
  CHECK(command({"run", workload, "--json"}).out == run(options).out);
  REQUIRE(command({"run", workload, "--dump", scratch.path("d")}).code == 0);
  CHECK(numbers_of(read_npy(scratch.path("d/y.npy"), {}, ElementType::Float)) == Numbers{11, 0});
}

TEST_CASE_METHOD(WithLayer, "A model can be called, swept and sliced", "[onnx]") {
  constant("w$1", {2, 2}, {1, 2, 3, 4}).saved();
  const std::string caller = scratch.write("w.yaml", R"(machine: {tiles: 8}
tensors: {start: {shape: [4, 2], dtype: half, data: 1}}
ops: [{name: y, op: call, file: m.onnx, params: {batch: 4}, inputs: {x: start}, repeat: 2}]
run: {dtype: half, batch_serialization: {factor: 2}})");
  REQUIRE(command({"run", caller, "--dump", scratch.path("d")}).errors.empty());
  CHECK(numbers_of(read_npy(scratch.path("d/y.npy"), {}, ElementType::Float)).back() == 32);

  const std::string study =
      scratch.write("s.yaml",
                    "workload: m.onnx\nmachine: {tiles: 8}\nsweep: {params.batch: [111, "
                    "222]}\ncolumns: {triple: $(3 * batch)}");
  CHECK_THAT(command({"sweep", study, "--out", scratch.path("out")}).out,
             Contains("666") && Contains("2 ok"));
}

TEST_CASE("The keys of an import are refused where there is no model", "[onnx]") {
  const std::string workload =
      "tensors: {x: {shape: [4]}}\nops: [{name: y, op: relu, inputs: [x]}]";
  CHECK_THROWS_WITH(job_of(workload, {"run.dtype=half"}), Contains("set each tensor's dtype"));
  CHECK_THROWS_WITH(job_of(workload, {"run.sparse_below=0.1"}), Contains("ONNX"));
}

TEST_CASE_METHOD(OnnxModel, "Floating work on an integer input runs on the tiles", "[onnx]") {
  input("x", {"4", "2"}, longs).constant("w", {2, 1}, {3, 4});
  node("Cast", {"x"}, {"f"}, {"name: 'to' i: 1"}).node("MatMul", {"f", "w"}, {"y"});
  CHECK(report()["ops"].back()["flops"] == 2 * 4 * 2);
  CHECK(result({"--set", "run.batch_serialization.factor=2"}) == Numbers{7, 7, 7, 7});
}

TEST_CASE_METHOD(OnnxModel, "A model that is fed tokens can be sliced", "[onnx]") {
  input("ids", {"2", "2"}, longs).constant("table", {4, 1}, {-1, 2, -3, 4});
  node("Gather", {"table", "ids"}, {"e"}).node("Relu", {"e"}, {"y"});
  CHECK(result({given({2, 2}, {0, 1, 2, 3}), "--set", "run.batch_serialization.factor=2"}) ==
        Numbers{0, 2, 0, 4});
}

TEST_CASE_METHOD(OnnxModel, "A large constant that is read twice is folded once", "[onnx]") {
  constant("k0", {5000}, Numbers(5000, 1)).input("x", {"1"});
  for (int i = 0; i < 40; ++i) {
    const std::string last = "k" + std::to_string(i);
    node("Add", {last, last}, {"k" + std::to_string(i + 1)});
  }
  node("Mul", {"k40", "x"}, {"y"});
  CHECK(result({given({1}, {1})}).back() == static_cast<double>(Count{1} << 40));
}

TEST_CASE_METHOD(OnnxModel, "An input that is named twice is refused", "[input]") {
  input("x", {"1"}).node("Relu", {"x"}, {"y"});
  std::string option = given({1}, {1});
  option.insert(option.find('=') + 1, "x=");
  CHECK_THAT(run({option, option}).errors, Contains("'x' is given twice"));
}

}  // namespace tilesim
