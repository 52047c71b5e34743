// What `run` and `plan` say of a workload that does not fit.
#include <nlohmann/json.hpp>

#include "models/core/wording.hpp"
#include "sim/report/report.hpp"
#include "tests/support/command.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {
namespace {

struct WithOverflow {
  Scratch scratch;

  Reply run(const std::string& workload, const Strings& options = {}) const {
    Strings words{"run", scratch.write("w.yaml", workload)};
    words.insert(words.end(), options.begin(), options.end());
    return command(words);
  }

  /// Requires that the workload overflows, and fits once the advice is followed. Returns that.
  std::string followed_advice(const std::string& workload) const {
    const Reply first = run(workload);
    REQUIRE(first.code == 3);
    const std::string lead = "it fits with ";
    REQUIRE_THAT(first.errors, Contains(lead));
    std::string advice = first.errors.substr(first.errors.find(lead) + lead.size());
    std::erase(advice, '\'');
    std::istringstream words(advice);
    CHECK(run(workload, Strings(std::istream_iterator<std::string>(words), {})).code == 0);
    return advice;
  }
};

}  // namespace

TEST_CASE_METHOD(WithOverflow, "plan exits 3 for weights that are larger than the chip", "[cli]") {
  const std::string workload = scratch.write("w.yaml", R"(
machine: {tiles: 4, overhead: {stack: 1000 B}}
tensors: {x: {shape: [1, 1024]}, w: {shape: [1024, 1024], weight: true}}
ops: [{name: y, op: matmul, inputs: [x, w]}])");
  const Reply text = command({"plan", workload});
  CHECK(text.code == 3);
  CHECK_THAT(text.out, Contains("but it does not fit"));
  CHECK_THAT(text.errors, Contains("w 4 MiB") && Contains("has 638,976"));
  const auto memory_with = [&](const std::string& tiles, int code) {
    const Reply reply = command({"plan", workload, "--json", "--set", "machine.tiles=" + tiles});
    CHECK(reply.code == code);
    return nlohmann::json::parse(reply.out)["memory"];
  };
  // A quarter of 4 MiB and 4 KiB, and the stack.
  CHECK(memory_with("4", 3) == R"({"fits": false, "least_tile_bytes": 1050600})"_json);
  CHECK(memory_with("16", 0)["fits"].is_null());
}

TEST_CASE("A small network on a whole chip is tried in slices of its batch", "[cli]") {
  const Reply reply =
      command({"run", project_file("workloads/mobile_block.yaml"), "--set", "params.batch=512"});
  CHECK(reply.code == 3);
  CHECK_THAT(reply.errors, Contains("it fits with --set run.batch_serialization.factor=4"));
}

TEST_CASE_METHOD(WithOverflow, "Products that overflow shrink without being asked", "[cli]") {
  scratch.write("layer.yaml", R"(
tensors: {x: {shape: [256, 256]}, w: {shape: [256, 256], weight: true}}
ops: [{name: y, op: matmul, inputs: [x, w], memory_proportion: 1}])");
  const Reply reply = run(R"(
machine: {tiles: 16, tile: {memory: 160 KiB}}
tensors: {x: {shape: [256, 256]}}
ops: [{name: net, op: call, file: layer.yaml, repeat: 3, inputs: {x: x}}])");
  CHECK(reply.code == 0);
  CHECK_THAT(reply.out, Contains("smaller and slower"));
}

TEST_CASE_METHOD(WithOverflow, "Advice lifts a partition that overflows", "[cli]") {
  CHECK_THAT(followed_advice(R"(
machine: {tiles: 16, tile: {memory: 200 KiB}}
tensors: {a: {shape: [256, 256]}, b: {shape: [256, 256]}}
ops: [{name: y, op: matmul, inputs: [a, b], partition: [1, 1, 1]}])"),
             Contains("ops.y.partition=null"));
}

TEST_CASE_METHOD(WithOverflow, "A factor is suggested only if it fits", "[cli]") {
  // A tile has 624 KiB, so 4 MiB on two tiles need four slices.
  const std::string sum = R"(
machine: {tiles: 2}
tensors: {x: {shape: [1024, 1024], location: remote}}
ops: [{name: y, op: reduce, inputs: [x], dims: [1]}])";
  CHECK(followed_advice(sum) == "--set run.batch_serialization.factor=4\n");
  CHECK_THAT(run(sum, {"--set", "tensors.x.location=chip"}).errors, !Contains("it fits"));
}

TEST_CASE_METHOD(WithOverflow, "Slices whose code overflows a tile draw a smaller factor",
                 "[cli]") {
  CHECK_THAT(followed_advice(R"(
machine: {tiles: 1, tile: {memory: 18 KiB}}
run: {batch_serialization: {factor: 1024}}
tensors: {x: {shape: [1024, 4], location: remote}}
ops: [{name: y, op: relu, inputs: [x]}]
outputs: {y: remote})"),
             Contains("run.batch_serialization.factor="));
}

TEST_CASE_METHOD(WithOverflow, "Where code fills the tile, the advice is about code", "[cli]") {
  const Reply reply = run(R"(
machine: {tiles: 4, overhead: {vertex_code: 700 KiB}}
tensors: {a: {shape: [64, 64]}, b: {shape: [64, 64]}}
ops: [{name: y, op: matmul, inputs: [a, b]}])");
  CHECK(reply.code == 3);
  CHECK_THAT(reply.errors,
             Contains("code and vertex state take") && !Contains("split") && !Contains("it fits"));
}

TEST_CASE_METHOD(WithOverflow, "A convolution that overflows is given its measured figures",
                 "[cli]") {
  const Reply reply = run(R"(
machine: {tiles: 4}
tensors: {x: {shape: [1, 64, 80, 80]}, w: {shape: [64, 64, 3, 3], weight: true}}
ops: [{name: y, op: conv, inputs: [x, w]}])",
                          {"--json"});
  const auto memory = nlohmann::json::parse(reply.out)["memory"];
  const auto bytes_in = [&](const char* category) {
    return memory["categories"][category].get<Count>();
  };
  const Count passing = bytes_in("temporary") + bytes_in("exchange_buffers") + bytes_in("gaps");
  CHECK_THAT(reply.errors, Contains("has 638,976") && !Contains("room for") &&
                               Contains("temporaries take " + with_commas(passing)));
}

TEST_CASE_METHOD(WithOverflow, "An op that is larger than the chip is named as the cause",
                 "[cli]") {
  const std::string product =
      "ops: [{name: y, op: matmul, inputs: [x, w]}]\n"
      "tensors: {x: {shape: [4, 2048]}, w: {shape: [2048, 2048], weight: true";
  const std::string workload = GENERATE_COPY(
      as<std::string>{}, product + "}}", product + ", location: remote}}",
      "tensors: {x: {shape: [2048, 1024], location: host}}\n"
      "ops: [{name: y, op: relu, inputs: [x]}]\noutputs: {y: host}",
      "tensors: {x: {shape: [4, 2048]}}\n"
      "ops: [{name: y, op: sparse_fc, inputs: [x], weights: {shape: [2048, 2048], density: 0.5}}]");
  const Reply reply =
      command({"plan", scratch.write("w.yaml", "machine: {tiles: 8}\n" + workload)});
  CHECK_THAT(reply.errors, Contains("the inputs of 'y' alone take") && !Contains("remote") &&
                               !Contains("chips") && !Contains("batch"));
}

TEST_CASE_METHOD(WithOverflow, "Remote weights are advised only where they help", "[cli]") {
  const auto ten_layers_of = [&](const std::string& layer) {
    scratch.write("layer.yaml", layer);
    return "machine: {tiles: 8}\nops: [{name: net, op: call, file: layer.yaml, repeat: 10}]";
  };
  const std::string dense = ten_layers_of(R"(
tensors: {x: {shape: [4, 400]}, w: {shape: [400, 400], weight: true}}
ops: [{name: y, op: matmul, inputs: [x, w]}])");
  CHECK_THAT(run(dense).errors, Contains("give weights location: remote"));
  CHECK(run(dense, {"--set", "tensors.net/*/w.location=remote"}).code == 0);

  const std::string sparse = ten_layers_of(R"(
tensors: {x: {shape: [4, 512]}}
ops: [{name: y, op: sparse_fc, inputs: [x], weights: {shape: [512, 512], density: 0.4}}])");
  CHECK_THAT(run(sparse).errors, Contains("more chips") && !Contains("location"));
}

TEST_CASE_METHOD(WithOverflow, "Advice that fits gives the ratio of the two estimates", "[cli]") {
  const std::string workload = R"(
machine: {tiles: 16, tile: {memory: 200 KiB}}
tensors: {a: {shape: [256, 256]}, b: {shape: [256, 256]}}
ops: [{name: y, op: matmul, inputs: [a, b], partition: [1, 1, 1]}])";
  std::istringstream advice(followed_advice(workload));
  const auto estimate_with = [&](Strings options) {
    options.emplace_back("--json");
    return nlohmann::json::parse(run(workload, options).out)["estimate"]["cycles"].get<double>();
  };
  const double slowdown =
      estimate_with(Strings(std::istream_iterator<std::string>(advice), {})) / estimate_with({});
  CHECK_THAT(run(workload).errors, Contains(report::slowdown_message(slowdown)));
  // Estimates do not allow for the work that IO tiles hide.
  CHECK_THAT(run(workload, {"--set=machine.tiles=48", "--set=run.io_tiles=32"}).errors,
             Contains("it fits with") && !Contains("estimated"));
}

TEST_CASE_METHOD(WithOverflow, "Only a workload with a model's params is told to change them",
                 "[cli]") {
  const std::string config = scratch.write("config.json", R"(
{"model_type": "gpt2", "n_embd": 256, "n_head": 4, "n_layer": 12, "vocab_size": 64})");
  const auto names_params = Contains("raise params.tensor_parallel");
  CHECK_THAT(command({"plan", config, "--set=machine.tiles=8"}).errors,
             names_params && Contains("layers/*/ff/*/w_up (12 tensors) 6 MiB"));
  CHECK_THAT(run(R"(
machine: {tiles: 2}
run: {tokens_per_replica: 1}
tensors: {x: {shape: [1024, 1024]}}
ops: [{name: y, op: relu, inputs: [x]}])")
                 .errors,
             Contains("make that op smaller") && !names_params);
}

TEST_CASE_METHOD(WithOverflow, "A widened copy of an input is named as the cause", "[cli]") {
  const std::string workload = R"(
machine: {tiles: 8}
tensors: {x: {shape: [1, 1000000], dtype: bf16}}
ops: [{name: y, op: reduce, inputs: [x], dims: [1]}])";
  CHECK_THAT(run(workload).errors, Contains("widened copies") && Contains("such as half"));
  CHECK(run(workload, {"--set", "tensors.x.dtype=half"}).code == 0);
}

}  // namespace tilesim
