#include "models/kernels/general_reduction.hpp"

#include <bit>

namespace tilesim::kernels {
namespace {

const IrregularPartials& slices_in(const ReductionRegion& region) {
  return std::get<IrregularPartials>(region.partials);
}

struct GeneralBundles {
  Count region;
  Count block;
};

GeneralBundles general_bundles(const ReduceParameters& parameters) {
  constexpr GeneralBundles float_sum{30, 10};
  constexpr GeneralBundles half_sum{32, 18};
  constexpr GeneralBundles half_to_float_sum{32, 16};
  constexpr GeneralBundles float_other{28, 6};
  constexpr GeneralBundles half_other{30, 10};
  const bool sum = is_sum(parameters.function);
  if (parameters.input != ElementType::Half) {
    return sum ? float_sum : float_other;
  }
  if (!sum) {
    return half_other;
  }
  return parameters.output == ElementType::Half ? half_sum : half_to_float_sum;
}

}  // namespace

GeneralShape GeneralShape::of(const ReductionRegion& region) {
  if (region.inner > 1) {
    return {region.width, 1, region.rows(), region.rows() * region.inner};
  }
  Count slices = 0;
  for (const Slices& run : region.slices()) {
    slices += run.count;
  }
  return {1, region.width, slices, region.rows()};
}

GeneralReduction::GeneralReduction(ReductionTask task)
    : ReductionVertex(task), m_regions(std::move(task.regions)) {
  for (ReductionRegion& region : m_regions) {
    region.check_wrap_rule();
    if (region.regular() != nullptr) {
      region.partials = region.slices();
    }
  }
}

Bytes GeneralReduction::state_bytes() const {
  constexpr Count fixed_bytes = 20;
  constexpr Count region_bytes = 6;
  constexpr Count slice_bytes = 4;
  Count bytes = fixed_bytes;
  for (const ReductionRegion& region : m_regions) {
    const GeneralShape shape = GeneralShape::of(region);
    bytes += shape.regions * (region_bytes + shape.slices * slice_bytes);
  }
  return with_scale(bytes);
}

void GeneralReduction::for_each_operand(const OperandVisitor& visit) const {
  for (const ReductionRegion& region : m_regions) {
    for (const Slices& run : slices_in(region)) {
      visit(run.region(), Access::Read);
    }
    visit(region.outputs(), output_access());
  }
  visit_scale(visit);
}

/// The bundles per row, on a tile that loads 8 bytes at a time. Slices start aligned, but the
/// alignment of later rows depends on the width, and misaligned halves need shuffles.
Count GeneralReduction::row_bundles(const GeneralShape& shape, Count lanes) const {
  struct ByAlignment {
    Count vector;
    Count word;
    Count none;
  };
  constexpr ByAlignment one_lane{4, 4, 4};
  constexpr ByAlignment two_floats{5, 5, 5};
  constexpr ByAlignment four_floats{7, 7, 7};
  constexpr ByAlignment two_halves{5, 5, 6};
  constexpr ByAlignment four_halves{7, 9, 9};
  constexpr ByAlignment eight_halves{9, 13, 14};
  const std::array floats{one_lane, two_floats, four_floats};
  const std::array halves{one_lane, two_halves, four_halves, eight_halves};
  const int doublings = std::countr_zero(static_cast<std::uint64_t>(lanes));
  const ByAlignment bundles = reads_halves() ? halves.at(doublings) : floats.at(doublings);
  if (shape.rows == shape.slices || fills(parameters().input, shape.width, vector_word_bytes)) {
    return bundles.vector;
  }
  return fills(parameters().input, shape.width, word_bytes) ? bundles.word : bundles.none;
}

/// The work of one pass down every slice, for `lanes` of the outputs.
Block GeneralReduction::pass_over(const GeneralShape& shape, Count lanes, Count setup) const {
  constexpr Count slice_bundles = 10;
  const Count whole_loads = lanes / lanes_of(parameters().input);
  const Count per_row = row_bundles(shape, lanes) - whole_loads;
  return {
      .times = shape.regions,
      .overhead = setup + update_bundles() + shape.slices * slice_bundles + shape.rows * per_row,
      .demand = demand_of(whole_loads > 0 ? shape.rows * lanes : 0)};
}

Work GeneralReduction::assembly_work() const {
  constexpr Count entry = 24;
  constexpr Count leftover_setup = 7;
  const GeneralBundles bundles = general_bundles(parameters());
  const Count lanes = lanes_of(parameters().input) * (is_sum(parameters().function) ? 2 : 1);
  Work work{.blocks = {{.overhead = entry + scale_bundles()}}};
  for (const ReductionRegion& region : m_regions) {
    const GeneralShape shape = GeneralShape::of(region);
    work.blocks.front().overhead += shape.regions * bundles.region;
    if (shape.width >= lanes) {
      work.blocks.push_back(pass_over(shape, lanes, bundles.block));
      work.blocks.back().times = shape.width / lanes;
    }
    for (Count leftover = lanes / 2; leftover > 0; leftover /= 2) {
      if ((shape.width & leftover) != 0) {
        work.blocks.push_back(pass_over(shape, leftover, leftover_setup));
      }
    }
  }
  return work;
}

/// The work for integers, booleans and log_add, which have no assembly kernel. The figures are the
/// guesses of PopLibs's estimator.
Work GeneralReduction::compiled_work() const {
  constexpr Count entry = 31;
  constexpr Count region_bundles = 8;
  constexpr Count slice_bundles = 22;
  constexpr Count element_bundles = 25;
  constexpr Count log_add_bundles = 27;  // In addition to an exponential and a logarithm.
  const bool in_logs = parameters().function == ReduceFunction::LogAdd;
  Block block{.overhead = entry + scale_bundles()};
  for (const ReductionRegion& region : m_regions) {
    const GeneralShape shape = GeneralShape::of(region);
    block.overhead += shape.regions * (region_bundles + shape.slices * slice_bundles) +
                      region.elements() * (in_logs ? log_add_bundles : element_bundles) +
                      region.width * update_bundles();
    if (in_logs) {
      block.demand.add_slow(SlowOp::Exp, ElementType::Float, region.elements());
      block.demand.add_slow(SlowOp::Log, ElementType::Float, region.elements());
    }
  }
  return {.blocks = {block}};
}

Work GeneralReduction::work(const WorkContext& /*context*/) const {
  const bool has_assembly =
      is_floating(parameters().input) && parameters().function != ReduceFunction::LogAdd;
  return has_assembly ? assembly_work() : compiled_work();
}

void GeneralReduction::run(TileMemory& memory, const WorkContext& /*context*/) const {
  for (const ReductionRegion& region : m_regions) {
    const Reducer reducer(parameters(), memory, region.output);
    std::vector<double> results(region.width, reducer.start());
    for (const Slices& run : slices_in(region)) {
      const Elements input = memory[run.variable];
      for (Count slice = 0; slice < run.count; ++slice) {
        for (Count element = 0; element < run.length; ++element) {
          double& result = results[element / region.inner % region.width];
          result = reducer.combine(result, input.get(run.offset + slice * run.stride + element));
        }
      }
    }
    for (Count column = 0; column < region.width; ++column) {
      reducer.store(region.output_offset + column, results[column]);
    }
  }
}

}  // namespace tilesim::kernels
