// The loops are those of PopLibs's kernels. Their set-up is known only from its estimators.
#include "models/kernels/product.hpp"
#include "models/kernels/spread.hpp"

namespace tilesim::kernels {
namespace {

/// The supervisor's cycles at each level of the loops. A block's figure leaves out its local sync.
struct SupervisorCycles {
  Count entry;
  Count group;
  Count k_block;
  Count column_block;
  Count weight_block;
};

/// The bundles to fill and drain the pipeline. The kernel has special paths for very few rows.
Count pipeline_bundles(ElementType input, Count rows) {
  constexpr std::array<Count, 4> half_bundles{19, 22, 27, 19};
  constexpr std::array<Count, 4> float_bundles{46, 38, 30, 22};
  constexpr Count fp8_bundles = 32;
  if (input == ElementType::Fp8) {
    return fp8_bundles;
  }
  const auto& bundles = input == ElementType::Half ? half_bundles : float_bundles;
  return bundles.at(std::min<Count>(rows, std::ssize(bundles) - 1));
}

/// The work for the blocks of weights. For each, the supervisor loads it, runs the workers and
/// waits for them.
WorkPhase weight_pass(const ProductTask& task, Count workers, Count supervisor) {
  const ProductKernel& kernel = task.kernel;
  const Count weights = kernel.k_grain * kernel.column_grain;
  const auto block_for = [&](Count rows) -> Block {
    // The old partials come in on the second load port.
    const Count partial_bytes = rows * kernel.column_grain * size_of(kernel.partials);
    return {.overhead = pipeline_bundles(kernel.input, rows),
            .demand = {.loaded = rows * kernel.k_grain * size_of(kernel.input),
                       .stored = partial_bytes,
                       .stores_beside_loads = true,
                       .matrix_macs = rows * weights,
                       .matrix_mode = kernel.mode(),
                       .untimed = {.loaded = partial_bytes}}};
  };
  return {.times = checked_product(task.groups * task.column_blocks(), task.k_blocks()),
          .supervisor = Cycles(supervisor),
          .supervisor_loaded = weights * size_of(kernel.input),
          .supervisor_ports = kernel.weight_ports,
          .workers = shared_evenly(task.rows, 1, workers, block_for)};
}

/// The work of clearing each block of partials, which the float kernel does before it accumulates.
WorkPhase clearing_pass(const ProductTask& task, Count workers) {
  const Count row_bytes = task.kernel.column_grain * size_of(task.kernel.partials);
  return {.times = task.groups * task.column_blocks(),
          .workers = shared_evenly(task.rows, 1, workers, [&](Count rows) -> Block {
            return {.overhead = 1, .demand = {.stored = rows * row_bytes}};
          })};
}

Work matrix_work(const ProductTask& task, Count workers) {
  // The entry costs include the worker cycle that the measured vertex takes to return. The half
  // kernel saves one on the first block of each column.
  constexpr SupervisorCycles on_halves{
      .entry = 76, .group = 13, .k_block = 33, .column_block = -6, .weight_block = 19};
  constexpr SupervisorCycles on_floats{
      .entry = 52, .group = 13, .k_block = 15, .column_block = 0, .weight_block = 19};
  constexpr SupervisorCycles on_fp8{
      .entry = 52, .group = 21, .k_block = 0, .column_block = 39, .weight_block = 102};
  const bool floats = task.kernel.input == ElementType::Float;
  const SupervisorCycles& narrow = task.kernel.input == ElementType::Half ? on_halves : on_fp8;
  const SupervisorCycles& cycles = floats ? on_floats : narrow;
  const Count per_group =
      cycles.group + task.k_blocks() * cycles.k_block + task.column_blocks() * cycles.column_block;
  Work work;
  work.phases.reserve(floats ? 3 : 2);
  work.phases.push_back({.supervisor = Cycles(cycles.entry) + Cycles(per_group) * task.groups});
  work.phases.push_back(weight_pass(task, workers, cycles.weight_block));
  if (floats) {
    work.phases.push_back(clearing_pass(task, workers));
  }
  return work;
}

Work vector_work(const ProductTask& task, Count workers) {
  struct Bundles {
    Count entry;
    Count row;
  };
  constexpr Bundles half_to_float{31, 8};
  constexpr Bundles half_to_half{45, 17};
  constexpr Bundles floats{51, 14};
  constexpr SupervisorCycles cycles{
      .entry = 180, .group = 38, .k_block = 0, .column_block = 4, .weight_block = 0};
  const ProductKernel& kernel = task.kernel;
  const Bundles halves = kernel.partials == ElementType::Half ? half_to_half : half_to_float;
  const Bundles bundles = kernel.input == ElementType::Float ? floats : halves;
  const Count row_bytes = task.padded_depth() * kernel.column_grain * size_of(kernel.input);
  const Count partial_bytes = task.groups * task.rows * task.column_blocks() * word_bytes;

  const Block share_of_clearing{.demand = {.stored = ceil_div(partial_bytes, workers)}};
  const WorkPhase clearing{.supervisor = Cycles(cycles.entry) + Cycles(cycles.group) * task.groups,
                           .workers = {{workers, {share_of_clearing}}}};
  const WorkPhase columns{
      .times = task.groups * task.column_blocks(),
      .supervisor = Cycles(cycles.column_block),
      .workers = shared_evenly(task.rows, 1, workers, [&](Count rows) -> Block {
        // The weights come in on the second load port.
        const Count bytes = rows * row_bytes;
        return {.overhead = bundles.entry + rows * bundles.row,
                .demand = {.loaded = bytes,
                           .arithmetic = bytes,
                           .untimed = {.loaded = bytes, .flops = bytes / size_of(kernel.input)}}};
      })};
  return {.phases = {clearing, columns}};
}

}  // namespace

Work product_work(const ProductTask& task, Count workers) {
  return task.kernel.unit == ProductUnit::Matrix ? matrix_work(task, workers)
                                                 : vector_work(task, workers);
}

}  // namespace tilesim::kernels
