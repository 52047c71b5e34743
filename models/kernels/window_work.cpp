#include <map>

#include "models/kernels/spread.hpp"
#include "models/kernels/window_figures.hpp"

namespace tilesim::kernels {
namespace {

/// Deals a field evenly and in order. `block_for` gives the work of a share.
template <class BlockFor>
std::vector<WorkerGroup> over_field(const Field& field, Count workers, const BlockFor& block_for) {
  std::vector<WorkerGroup> groups;
  groups.reserve(workers);
  for (Count worker = 0; worker < workers; ++worker) {
    groups.push_back({1, {block_for(field.share_of(workers, worker))}});
  }
  return groups;
}

/// The supervisor's last wait for its workers, which takes a local sync.
WorkPhase last_wait() {
  return {.workers = {WorkerGroup{}}};
}

Work windowed_matrix_work(const WindowTask& task, Count workers) {
  using Clocks = MatrixWindowClocks;
  const ProductKernel& kernel = task.kernel.product;
  const PerWindowAxis<Count> grains = task.grains();
  const Count together = task.kernel.rows_per_block();
  const Count turns =
      grains.inputs * (1 + grains.outputs * (1 + ceil_div(task.slides[0].taps, together)));
  const Count per_group =
      Clocks::group + Clocks::output_block * grains.outputs + Clocks::loop_turn * turns;
  const Count row_bytes = kernel.column_grain * size_of(kernel.partials);
  const Block clearing{grains.outputs,
                       Clocks::clearing_bundles,
                       {.stored = ceil_div(task.positions() * row_bytes, workers)}};
  Work work;
  work.phases.push_back({.supervisor = Cycles(Clocks::entry)});
  work.phases.push_back({.times = grains.groups,
                         .supervisor = Cycles(per_group),
                         .workers = {{workers, {clearing}}}});

  const Count weights = kernel.k_grain * kernel.column_grain;
  for (const std::pair<const Field, Count>& entry :
       fields_of(task.slides, task.brick, {together, 1})) {
    const auto block_for = [&](const WorkerRuns& runs) -> Block {
      return {.overhead = matrix_run_loop(kernel.input).bundles_for(runs, entry.first.columns),
              .demand = {.loaded = runs.positions * kernel.k_grain * size_of(kernel.input),
                         .stored = runs.positions * row_bytes,
                         .stores_beside_loads = true,
                         .matrix_macs = runs.positions * weights,
                         .matrix_mode = kernel.mode(),
                         .untimed = {.loaded = runs.positions * row_bytes}}};
    };
    work.phases.push_back(
        {.times = checked_product(grains.groups * grains.inputs * grains.outputs, entry.second),
         .supervisor = Cycles(Clocks::weight_block(together)),
         .supervisor_loaded = weights * size_of(kernel.input),
         .supervisor_ports = weight_ports_of(task.kernel),
         .workers = over_field(entry.first, workers, block_for)});
  }
  work.phases.push_back(last_wait());
  return work;
}

Work sliding_work(const WindowTask& task, Count workers) {
  const SlidingFigures figures = SlidingFigures::of(task.kernel.loop, task.slides[1].stride);
  // At each position, every channel of the grain takes a multiply-add for each tap.
  const Count flops_per_position = 2 * SlidingFigures::taps * task.kernel.group_grain;
  Work work;
  for (const std::pair<const Field, Count>& entry :
       fields_of(task.slides, task.brick, {1, SlidingFigures::taps})) {
    const auto block_for = [&](const WorkerRuns& runs) -> Block {
      return {.overhead = figures.loop.bundles_for(runs, entry.first.columns),
              .demand = {.loaded = runs.positions * figures.words_per_position * vector_word_bytes,
                         .stored = runs.positions * vector_word_bytes,
                         .stores_beside_loads = true,
                         .untimed = {.loaded = runs.positions * vector_word_bytes,
                                     .flops = runs.positions * flops_per_position}}};
    };
    work.phases.push_back({.times = task.grains().groups * task.grains().outputs * entry.second,
                           .supervisor = Cycles(SlidingFigures::supervisor),
                           .workers = over_field(entry.first, workers, block_for)});
  }
  work.phases.push_back(last_wait());
  return work;
}

/// The work of a pool. Each tap loads an input and the result so far, and stores the result again.
Work pool_work(const WindowTask& task, Count workers) {
  const Count vectors = task.grains().groups;
  const Count per_tap =
      PoolFigures::per_run + vectors * PoolFigures::per_vector_and_run(task.function);
  const Count per_row = PoolFigures::per_row + checked_product(task.taps(), per_tap);
  const Field field{task.brick.batch.size() * task.brick.rows.size(), task.brick.columns.size()};
  return on_all_workers(over_field(field, workers, [&](const WorkerRuns& runs) -> Block {
    const Count result_bytes = runs.positions * vectors * vector_word_bytes;
    const Count tap_bytes = checked_product(result_bytes, task.taps());
    return {.overhead = PoolFigures::entry + checked_product(runs.runs(), per_row),
            .demand = {.loaded = checked_product(tap_bytes, 2),
                       .stored = tap_bytes + result_bytes,
                       .arithmetic = tap_bytes}};
  }));
}

/// The work of the plain depthwise loop. The weights come in on the second load port.
Work depthwise_work(const WindowTask& task, Count workers) {
  using Figures = DepthwiseFigures;
  const Count vectors = task.grains().groups * task.grains().outputs * task.positions();
  const Count per_vector = Figures::per_vector + task.slides[0].live_taps() * Figures::per_tap_row;
  return spread_over_workers(vectors, 1, workers, [&](Count share) -> Block {
    const Count bytes = checked_product(share, task.live_taps() * vector_word_bytes);
    return {.overhead = Figures::entry + share * per_vector,
            .demand = {.loaded = bytes,
                       .stored = share * vector_word_bytes,
                       .arithmetic = checked_product(bytes, Figures::steps),
                       .untimed = {.loaded = bytes}}};
  });
}

}  // namespace

std::map<Field, Count> fields_of(const std::array<Slide, 2>& slides,
                                 const PerWindowAxis<Interval>& brick, std::array<Count, 2> piece) {
  const auto counts_along = [&](std::size_t axis, Interval outputs) {
    const Slide& slide = slides.at(axis);
    std::map<Count, Count> counts;
    for (Count tap = 0; tap < slide.taps; tap += piece.at(axis)) {
      ++counts[slide.outputs_reading(outputs, {tap, std::min(tap + piece.at(axis), slide.taps)})];
    }
    return counts;
  };
  const std::map<Count, Count> across = counts_along(1, brick.columns);
  std::map<Field, Count> fields;
  for (const auto& [rows, pieces_down] : counts_along(0, brick.rows)) {
    for (const auto& [columns, pieces_across] : across) {
      fields[{rows * brick.batch.size(), columns}] += pieces_down * pieces_across;
    }
  }
  return fields;
}

Work window_work(const WindowTask& task, Count workers) {
  if (task.kernel.is_matrix()) {
    return windowed_matrix_work(task, workers);
  }
  if (task.function != WindowFunction::Convolve) {
    return pool_work(task, workers);
  }
  return task.kernel.loop == ChannelwiseLoop::Plain ? depthwise_work(task, workers)
                                                    : sliding_work(task, workers);
}

}  // namespace tilesim::kernels
