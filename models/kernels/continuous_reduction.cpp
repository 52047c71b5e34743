#include "models/kernels/continuous_reduction.hpp"

#include "models/core/errors.hpp"
#include "models/kernels/spread.hpp"

namespace tilesim::kernels {
namespace {

const ReductionRegion& only_row(const ReductionTask& task) {
  ensure(task.regions.size() == 1 && task.regions.front().regular() != nullptr &&
             task.regions.front().rows() == 1,
         "a continuous reduction needs one run of partials");
  const ReductionRegion& region = task.regions.front();
  ensure(std::max(region.width, region.inner) <= largest_vertex_count,
         "a continuous reduction's counts need more than 16 bits");
  return region;
}

}  // namespace

ContinuousReduction::ContinuousReduction(const ReductionTask& task)
    : ReductionVertex(task),
      m_input(only_row(task).regular()->variable),
      m_output(task.regions.front().output),
      m_input_offset(task.regions.front().regular()->offset),
      m_output_offset(task.regions.front().output_offset),
      m_outputs(static_cast<std::uint16_t>(task.regions.front().width)),
      m_length(static_cast<std::uint16_t>(task.regions.front().inner)) {}

Bytes ContinuousReduction::state_bytes() const {
  constexpr Count two_pointers_and_two_counts = 12;
  return with_scale(two_pointers_and_two_counts);
}

void ContinuousReduction::for_each_operand(const OperandVisitor& visit) const {
  visit({m_input, m_input_offset, Count{m_outputs} * m_length}, Access::Read);
  visit({m_output, m_output_offset, m_outputs}, output_access());
  visit_scale(visit);
}

/// The bundles to set up and store one output. Storing a half costs more, since it rewrites a whole
/// word.
Count ContinuousReduction::output_bundles() const {
  constexpr Count float_sum = 12;
  constexpr Count half_sum = 21;
  constexpr Count half_to_float_sum = 18;
  constexpr Count float_extreme = 11;
  constexpr Count half_extreme = 22;
  if (is_extreme(parameters().function)) {
    return reads_halves() ? half_extreme : float_extreme;
  }
  if (writes_halves()) {
    return half_sum + update_bundles();
  }
  return (reads_halves() ? half_to_float_sum : float_sum) + update_bundles();
}

/// The loop over one output's run: a misaligned head, whole vectors, and a tail.
Block ContinuousReduction::vector_loop(Count output) const {
  constexpr std::array<Count, 4> half_head_bundles{0, 3, 5, 8};
  constexpr Count half_tail_bundles = 3;
  constexpr Count float_end_bundles = 2;
  const Count lanes = lanes_of(parameters().input);
  const Count head = std::min<Count>((lanes - output * m_length % lanes) % lanes, m_length);
  const Count tail = (m_length - head) % lanes;
  const Count ends = reads_halves() ? half_head_bundles.at(head) + tail * half_tail_bundles
                                    : (head + tail) * float_end_bundles;
  return {.overhead = output_bundles() + ends, .demand = demand_of(m_length - head - tail)};
}

/// The loop of compiled C++, which takes one element at a time and works on it as a float or an
/// integer.
Block ContinuousReduction::scalar_loop() const {
  constexpr Count log_add_bundles = 11;
  if (parameters().function != ReduceFunction::LogAdd) {
    return {.overhead = output_bundles() + m_length * scalar_loop_bundles};
  }
  Block block{.overhead = output_bundles() + m_length * log_add_bundles};
  block.demand.add_slow(SlowOp::Exp, ElementType::Float, m_length);
  block.demand.add_slow(SlowOp::Log, ElementType::Float, m_length);
  return block;
}

Block ContinuousReduction::single_input_loop() const {
  constexpr Count entry = 17;
  constexpr Count unrolled = 4;
  const Count tail = m_length % unrolled;
  return {.overhead = entry + tail, .demand = demand_of(m_length - tail)};
}

Work ContinuousReduction::work(const WorkContext& /*context*/) const {
  constexpr Count entry = 6;
  const bool single = kind() == Specialisation::SingleInput;
  const bool in_assembly = is_floating(parameters().input) &&
                           parameters().function != ReduceFunction::LogAdd &&
                           !(single && reads_halves());
  if (single && in_assembly) {
    return {.blocks = {single_input_loop()}};
  }
  // Outputs whose positions are equal modulo the number of lanes have the same alignment.
  const Count kinds = in_assembly ? lanes_of(parameters().input) : 1;
  Work work;
  work.blocks.reserve(kinds + 1);
  work.blocks.push_back({.overhead = entry + scale_bundles()});
  for (Count output = 0; output < std::min<Count>(kinds, m_outputs); ++output) {
    work.blocks.push_back(in_assembly ? vector_loop(output) : scalar_loop());
    work.blocks.back().times = even_share(m_outputs, kinds, output);
  }
  return work;
}

bool ContinuousReduction::works_like(const Vertex& other) const {
  const auto* twin = other.as<ContinuousReduction>();
  return twin != nullptr && twin->m_outputs == m_outputs && twin->m_length == m_length &&
         has_same_kernel(*twin);
}

void ContinuousReduction::run(TileMemory& memory, const WorkContext& /*context*/) const {
  const Elements input = memory[m_input];
  const Reducer reducer(parameters(), memory, m_output);
  Count next = m_input_offset;
  for (Count output = 0; output < m_outputs; ++output) {
    double result = reducer.start();
    for (Count i = 0; i < m_length; ++i) {
      result = reducer.combine(result, input.get(next++));
    }
    reducer.store(m_output_offset + output, result);
  }
}

}  // namespace tilesim::kernels
