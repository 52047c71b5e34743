#include "models/compiler/passes/isomorphism.hpp"
#include "models/compiler/passes/passes.hpp"
#include "models/compiler/passes/slice_matching.hpp"
#include "tests/models/compiler/passes/schedules.hpp"

namespace tilesim {
namespace {

constexpr const char* one_op_in_slices = R"(
machine: {tiles: 40}
tensors: {x: {shape: [48, 256], location: remote}}
ops: [{name: C, op: gelu, inputs: [x]}]
outputs: {C: remote}
run: {io_tiles: 32, merge_exchanges: false, batch_serialization: {factor: 3}})";

std::string mode_of(const std::string& name) {
  return "run.batch_serialization.schedule=" + name;
}

}  // namespace

TEST_CASE("Each mode has its order of slices", "[passes]") {
  const auto [mode, order] = GENERATE(table<std::string, std::string>({
      {"scheduler", "L0 I0 C0 O0 S0 L1 I1 C1 O1 S1 L2 I2 C2 O2 S2"},
      {"isomorphic", "L0 I0 C0 O0 S0 L1 I1 C1 O1 S1 L2 I2 C2 O2 S2"},
      {"overlap_on_io", "L0 I0 C0 L1 I1 O0 S0 C1 L2 I2 O1 S1 C2 O2 S2"},
      {"overlap_on_compute", "L0 I0 L1 C0 I1 O0 S0 L2 C1 I2 O1 S1 C2 O2 S2"},
  }));
  CHECK(schedule_of(one_op_in_slices, {mode_of(mode)}) == order);
}

TEST_CASE("One slice's store merges with the next one's load", "[passes]") {
  CHECK(schedule_of(one_op_in_slices, {"run.merge_exchanges=true"}) ==
        "L0 I0 C0 O0 M1 I1 C1 O1 M2 I2 C2 O2 S2");
}

TEST_CASE("Without IO tiles, the overlapping modes leave the slices in turn", "[passes]") {
  CHECK(schedule_of(one_op_in_slices, {mode_of("overlap_on_io"), "run.io_tiles=0"}) ==
        "L0 C0 S0 L1 C1 S1 L2 C2 S2");
}

TEST_CASE("The overlapping modes push loads and their copies to a slice's front", "[passes]") {
  const std::string two_inputs = R"(
machine: {tiles: 40}
tensors: {x: {shape: [8, 64], location: remote}, z: {shape: [8, 64], location: remote}}
ops:
  - {name: a, op: reduce, inputs: [x], dims: [1]}
  - {name: b, op: reduce, inputs: [z], dims: [1], after: [a]}
run: {io_tiles: 32, merge_exchanges: false, batch_serialization: {factor: 2}})";
  CHECK_THAT(schedule_of(two_inputs), Catch::StartsWith("L0 I0 a0 L0 I0 b0 L1"));
  CHECK_THAT(schedule_of(two_inputs, {mode_of("overlap_on_io")}),
             Catch::StartsWith("L0 L0 I0 I0 a0 b0 L1"));
}

TEST_CASE("Overlap shows on the timeline", "[passes]") {
  const Strings slow{"tensors.x.shape=[96, 2048]", "machine.tiles=34"};
  const Simulation in_turn = timed_run(one_op_in_slices, slow);
  const Simulation overlapped =
      timed_run(one_op_in_slices, {slow[0], slow[1], mode_of("overlap_on_compute")});
  CHECK(overlapped.balance.io == in_turn.balance.io);
  CHECK(overlapped.balance.hidden_io > in_turn.balance.hidden_io);
  CHECK(in_turn.profile.cycles - overlapped.profile.cycles ==
        overlapped.balance.hidden_io - in_turn.balance.hidden_io);
}

TEST_CASE("Twins are told apart by their neighbours, whatever the base order", "[passes]") {
  // In each slice x -> p -> tanh and x -> q -> exp, where p and q do the same.
  Graph graph;
  const auto add = [&](Count slice, const std::string& signature, std::vector<ValueId> inputs) {
    Op op{signature, signature, {}};
    op.inputs = std::move(inputs);
    op.results = {graph.add(Value{.name = signature, .slice = slice})};
    op.slice = slice < 0 ? std::nullopt : std::optional(slice);
    op.signature = signature;
    return graph[graph.add(std::move(op))].results.front();
  };
  std::vector<ValueId> ends;
  for (const Count slice : {0, 1}) {
    const ValueId x = add(slice, "load", {});
    const ValueId first = add(slice, "relu", {x});
    const ValueId second = add(slice, "relu", {x});
    const ValueId tanh = add(slice, "tanh", {slice == 0 ? first : second});
    const ValueId exp = add(slice, "exp", {slice == 0 ? second : first});
    ends.push_back(add(slice, "add", {tanh, exp}));
  }
  add(-1, "concat", ends);
  std::vector<Unit> order;
  for (const OpId id : graph.op_ids()) {
    order.push_back({id});
  }
  const std::vector<SlicePosition> positions = match_slices(graph, order, 2);
  CHECK(positions[7].position == positions[2].position);
  CHECK(positions[8].position == positions[1].position);
  CHECK_FALSE(positions[12].position);

  CHECK(isomorphism_score(graph, graph.readers(), OpId{1}, OpId{7}, 1) == 1);
  CHECK(isomorphism_score(graph, graph.readers(), OpId{1}, OpId{7}, 2) == 2);
  CHECK(isomorphism_score(graph, graph.readers(), OpId{1}, OpId{8}, 2) == 3);
  CHECK(isomorphism_score(graph, graph.readers(), OpId{1}, OpId{9}, 2) == 0);
}

}  // namespace tilesim
