#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

/// Every value is a square of one size, so that any op can follow any other.
class GraphWriter {
 public:
  explicit GraphWriter(Dice& dice) : m_dice(dice), m_side(dice.between(2, 40)) {}

  std::string write() && {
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

}  // namespace tilesim
