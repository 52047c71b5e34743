#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

/// Every value is a square of one size, so that any op can follow any other.
class GraphWriter {
 public:
  explicit GraphWriter(Dice& dice) : m_dice(dice), m_side(dice.between(2, 40)) {}

  /// Returns the workload. Its ops are v0, v1 and so on, and read only those before them.
  std::string write() {
    const char* type = m_dice.among({"float", "half"});
    std::string text = "tensors:\n";
    for (const char* name : {"x", "z", "w"}) {
      text += fmt::format("  {}: {{shape: [{}, {}], dtype: {}, mapping: {}, weight: {}}}\n", name,
                          m_side, m_side, type,
                          m_dice.among({"auto", "auto", "linear", "{tile: 0}"}), *name == 'w');
      m_squares.emplace_back(name);
    }
    for (Count ops = m_dice.between(2, 10); ops > 0; --ops) {
      m_squares.push_back(add_square());
    }
    return fmt::format("{}ops:\n{}outputs: [{}, {}]", text, m_ops, m_squares.back(), any());
  }

  Count ops() const { return m_count; }
  Count side() const { return m_side; }
  const std::string& last() const { return m_squares.back(); }

 private:
  std::string any() {
    const Count last = std::ssize(m_squares) - 1;
    return m_squares[m_dice.one_in(2) ? last : m_dice.between(0, last)];
  }

  std::string add(const std::string& kind, const Strings& inputs, const std::string& keys = "") {
    const std::string name = fmt::format("v{}", m_count++);
    m_ops += fmt::format("- {{name: {}, op: {}, inputs: [{}], {}}}\n", name, kind,
                         fmt::join(inputs, ", "), keys);
    return name;
  }

  std::string add_square() {
    const std::string axis = fmt::format("axis: {}", m_dice.between(0, 1));
    const Count cut = m_dice.between(1, m_side - 1);
    const auto column_sums = [&] { return add("reduce", {any()}, "dims: [0], scale: 0.2"); };
    switch (m_dice.between(0, 9)) {
      case 0:
        return add("matmul", {any(), "w"}, fmt::format("transpose_b: {}", m_dice.one_in(2)));
      case 1:
        return add(m_dice.among({"add", "sub", "mul"}), {any(), any()});
      case 2:
        return add("add", {any(), column_sums()});
      case 3:
        return add("softmax", {any()}, axis);
      case 4:
        return add("layer_norm", {any(), m_dice.one_in(2) ? column_sums() : any()},
                   axis + ", epsilon: 0.1");
      case 5:
        return add("transpose", {any()});
      case 6:
        return add("concat",
                   {add("slice", {any()}, fmt::format("{}, start: {}", axis, cut)),
                    add("slice", {any()}, fmt::format("{}, stop: {}", axis, cut))},
                   axis);
      case 7:
        return add("reduce",
                   {add("reshape", {any()}, fmt::format("shape: [{0}, 1, {0}]", m_side)), any()},
                   "dims: [1]");
      default:
        return add(m_dice.among({"relu", "tanh", "gelu"}), {any()});
    }
  }

  Dice& m_dice;
  Count m_side;
  Strings m_squares;
  std::string m_ops;
  Count m_count = 0;
};

/// Where the data lie, with an output that depends on a batch.
Strings random_supplies(Dice& dice, const GraphWriter& writer) {
  const auto somewhere = [&] { return dice.among({"chip", "host", "remote"}); };
  Strings overrides{
      fmt::format("tensors.x.location={}", somewhere()),
      fmt::format("tensors.z.location={}", dice.among({"chip", "broadcast", "remote"})),
      fmt::format("ops.end.inputs=[{}, x]", writer.last()),
      fmt::format("outputs={{end: {}, {}: {}}}", somewhere(), writer.last(), somewhere()),
      fmt::format("run.steps={}", dice.among({3, 3, 14}))};
  if (dice.one_in(2)) {
    overrides.insert(overrides.end(), {"tensors.w.location=remote", "tensors.w.mapping=auto",
                                       fmt::format("tensors.w.sharded={}", dice.one_in(2))});
  }
  return overrides;
}

/// Settings that may change when and where things run, but no value.
Strings random_arrangement(Dice& dice, const GraphWriter& writer) {
  const bool has_io_tiles = dice.one_in(2);
  Strings overrides{
      fmt::format("machine.tiles={}", dice.among({1, 3, 8}) + (has_io_tiles ? 32 : 0)),
      fmt::format("machine.remote.largest_transfer={}", dice.among({300, 100'000})),
      fmt::format("run.io_tiles={}", has_io_tiles ? 32 : 0),
      fmt::format("run.host_overlap={}", has_io_tiles && dice.one_in(2) ? "loops" : "just_in_time"),
      fmt::format("run.replicas={}", dice.between(1, 3)),
      fmt::format("run.prefetch_depth={}", dice.between(0, 3)),
      fmt::format("run.merge_exchanges={}", dice.one_in(2)),
      fmt::format("run.batch_serialization={{factor: {}, schedule: {}, concat_on: [{}]}}",
                  std::min(dice.between(1, 4), writer.side()),
                  dice.among({"isomorphic", "scheduler", "overlap_on_io", "overlap_on_compute"}),
                  dice.among({"", "chip, stage, execution_phase"}))};
  const std::string key = dice.among({"", "chip", "stage", "execution_phase"});
  Count level = 0;
  for (Count op = 0; op < writer.ops() && !key.empty(); ++op) {
    level = key == "chip" ? dice.between(0, 2) : std::min<Count>(level + dice.between(0, 1), 2);
    overrides.push_back(fmt::format("ops.v{}.{}={}", op, key, level));
  }
  return overrides;
}

}  // namespace

TEST_CASE("Random graphs are right, and fast-forward to the cycles of running every step",
          "[compile]") {
  FOR_SEEDS(dice, 400);
  const std::string workload = GraphWriter(dice).write();
  const Strings overrides{fmt::format("machine.tiles={}", dice.among({1, 3, 16})),
                          fmt::format("run.steps={}", dice.among({1, 1, 1, 2, 6}))};
  const Result every_step = checked_run(workload, overrides);
  const OutputCheck& check = every_step.checks->front();
  CHECK((check.tolerance < 0.5 || check.is_blank));
  CHECK(timed_run(workload, overrides).profile == every_step.simulation->profile);
  CHECK(plan_job(job_of(workload, overrides)).estimated_cycles() == every_step.estimated_cycles());
}

TEST_CASE("Random graphs are right under every schedule, placement and number of replicas",
          "[compile]") {
  FOR_SEEDS(dice, 400);
  GraphWriter writer(dice);
  std::string workload = writer.write();
  workload.insert(workload.find("outputs:"), "- {name: end, op: add}\n");
  Strings overrides = random_supplies(dice, writer);
  std::ranges::move(random_arrangement(dice, writer), std::back_inserter(overrides));
  CAPTURE(workload, overrides);
  const Result every_step = checked_run(workload, overrides);
  CHECK(timed_run(workload, overrides).profile == every_step.simulation->profile);
}

}  // namespace tilesim
