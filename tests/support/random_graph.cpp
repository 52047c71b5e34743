#include "tests/support/random_graph.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tilesim {

std::string GraphWriter::write() {
  const char* type = m_dice.among({"float", "half"});
  std::string text = "tensors:\n";
  for (const char* name : {"x", "z", "w"}) {
    text += fmt::format("  {}: {{shape: [{}, {}], dtype: {}, mapping: {}, weight: {}}}\n", name,
                        m_side, m_side, type, m_dice.among({"auto", "auto", "linear", "{tile: 0}"}),
                        *name == 'w');
    m_squares.emplace_back(name);
  }
  for (Count ops = m_dice.between(2, 10); ops > 0; --ops) {
    m_squares.push_back(m_expands && m_dice.one_in(5) ? add_expansion() : add_square());
  }
  return fmt::format("{}ops:\n{}outputs: [{}, {}]", text, m_ops, m_squares.back(), any());
}

std::string GraphWriter::any() {
  const Count last = std::ssize(m_squares) - 1;
  return m_squares[m_dice.one_in(2) ? last : m_dice.between(0, last)];
}

std::string GraphWriter::add(const std::string& kind, const Strings& inputs,
                             const std::string& keys) {
  const std::string name = fmt::format("v{}", m_count++);
  m_ops += fmt::format("- {{name: {}, op: {}, inputs: [{}], {}}}\n", name, kind,
                       fmt::join(inputs, ", "), keys);
  return name;
}

std::string GraphWriter::add_expansion() {
  const std::string line =
      add("slice", {any()}, fmt::format("axis: {}, stop: 1", m_dice.between(0, 1)));
  return add("expand", {line}, fmt::format("shape: [{0}, {0}]", m_side));
}

std::string GraphWriter::add_square() {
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

std::string GraphWriter::write_with_end() {
  m_expands = true;
  std::string workload = write();
  return workload.insert(workload.find("outputs:"), "- {name: end, op: add}\n");
}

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

Strings random_memory_settings(Dice& dice, const GraphWriter& writer) {
  Strings overrides = random_supplies(dice, writer);
  std::ranges::move(random_arrangement(dice, writer), std::back_inserter(overrides));
  overrides.push_back(fmt::format("run.isolate={}", dice.one_in(3)));
  return overrides;
}

}  // namespace tilesim
