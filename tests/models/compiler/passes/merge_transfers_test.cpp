#include <fmt/format.h>
#include <fmt/ranges.h>

#include "models/compiler/passes/passes.hpp"
#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

/// Ops in a frozen order. Each has the name of its result, or of what it stores.
class Frozen {
 public:
  ValueId load(const std::string& name, std::vector<ValueId> target = {}) {
    Op op = exchange(name, Direction::In, std::move(target));
    op.transfers[0].in_place = !op.inputs.empty();
    return add_with_result(std::move(op));
  }
  void store(const std::string& name, ValueId data) { add(exchange(name, Direction::Out, {data})); }
  ValueId view(const std::string& name, bool follows_last) {
    Op op{name, name, {}};
    op.is_view = true;
    op.after = follows_last ? ordered.order.back() : Unit{};
    return add_with_result(std::move(op));
  }
  Op& last() { return ordered.graph.ops.back(); }

  std::string after_merging() const {
    const Ordered result = merge_transfers(ordered);
    Strings names;
    for (const Unit& unit : result.order) {
      names.push_back(result.graph[unit.front()].name);
    }
    return fmt::to_string(fmt::join(names, " "));
  }

  Ordered ordered;

 private:
  static Op exchange(const std::string& name, Direction direction, std::vector<ValueId> inputs) {
    Op op{name, name, {}};
    op.category = OpCategory::Transfer;
    op.transfers.add({direction, Medium::Remote, {name.front(), {}}, {}, std::ssize(inputs)});
    op.inputs = std::move(inputs);
    return op;
  }
  void add(Op op) { ordered.order.push_back({ordered.graph.add(std::move(op))}); }
  ValueId add_with_result(Op op) {
    const ValueId result = ordered.graph.add(Value{op.name});
    op.results = {result};
    add(std::move(op));
    return result;
  }
};

}  // namespace

TEST_CASE_METHOD(Frozen, "A store of what was just loaded starts a new run", "[passes]") {
  store("W", load("w"));
  load("v");
  CHECK(after_merging() == "w W+v");
}

TEST_CASE_METHOD(Frozen, "A view between two loads parts them only if it cannot move", "[passes]") {
  const bool is_pinned = GENERATE(true, false);
  load("a");
  load("b", {view("target", is_pinned)});
  CHECK(after_merging() == (is_pinned ? "a target b" : "target a+b"));
}

TEST_CASE_METHOD(Frozen, "A store does not join a load that overwrites its data", "[passes]") {
  const ValueId buffer = view("buffer", false);
  load("a", {buffer});
  store("B", buffer);
  CHECK(after_merging() == "buffer a B");
}

TEST_CASE_METHOD(Frozen, "Slices merge with each other, but not with whole tensors", "[passes]") {
  load("a");
  load("b");
  last().slice = 0;
  load("c");
  last().slice = 1;
  CHECK(after_merging() == "a b+c");
}

TEST_CASE("Merged transfers share one sync and one wait", "[passes]") {
  const std::string workload = R"(
machine: {tiles: 8}
tensors: {a: {shape: [64], location: remote}, b: {shape: [64], location: remote}}
ops: [{name: y, op: add, inputs: [a, b]}])";
  const Profile together = timed_run(workload).profile;
  const Profile apart = timed_run(workload, {"run.merge_exchanges=false"}).profile;
  CHECK(together.counters.traffic.external_syncs == 1);
  CHECK(apart.counters.traffic.external_syncs == 2);
  CHECK(together.counters.traffic.remote_in == Bytes(512));
  CHECK((apart.cycles - together.cycles).count() == Approx(8e-6 * 1.33e9).epsilon(0.02));
}

}  // namespace tilesim
