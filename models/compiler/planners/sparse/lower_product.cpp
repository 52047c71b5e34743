// Lowers the forward pass and the input gradient. Each tile keeps its dense slice and its partials,
// and the buckets are exchanged.
#include <fmt/core.h>

#include "models/compiler/builder/router.hpp"
#include "models/compiler/planners/reduction/lower.hpp"
#include "models/compiler/planners/sparse/cost.hpp"
#include "models/compiler/planners/sparse/loop_writer.hpp"
#include "models/compiler/planners/sparse/visits.hpp"

namespace tilesim::compiler::sparse {
namespace {

class ProductWriter {
 public:
  ProductWriter(const PassPlan& plan, Builder& builder)
      : m_plan(plan), m_geometry(plan.geometry()), m_builder(builder), m_writer(plan, builder) {}

  std::vector<VariableId> run(const PassVariables& variables, StorageId result) {
    const PerBucket meta_info = m_writer.on_pass_tiles(variables.meta_info, "meta-info");
    PerBucket values = m_writer.on_pass_tiles(variables.values, "values");
    if (m_geometry.method(m_plan.pass) == kernels::SparseMethod::TransposeAmpBlock) {
      values = transpose_blocks(values);
    }
    const StorageId storage = m_plan.reduction ? m_builder.temporary_storage("partials") : result;
    m_partials =
        m_builder.add_tensor(m_plan.partials, m_geometry.layer.executed_partials(), storage);
    distribute(is_forward() ? variables.inputs : variables.gradients, meta_info, values);
    propagate(PropagationBuffers({meta_info, values}));
    if (!m_plan.reduction) {
      return m_partials.variables;
    }
    const Tensor sums = m_builder.add_tensor(m_plan.sums, m_geometry.layer.data, result);
    reduction::lower(*m_plan.reduction, std::array{reduction::Operands{m_partials, sums}},
                     m_builder);
    return sums.variables;
  }

 private:
  bool is_forward() const { return m_plan.pass == Pass::Forward; }

  LoopWriter::Operands operands(const PerBucket& meta_info, const PerBucket& values) const {
    return {meta_info, values, is_forward() ? m_partials.variables : m_dense,
            is_forward() ? m_dense : m_partials.variables};
  }

  PerBucket transpose_blocks(const PerBucket& values) {
    const Count edge = m_geometry.layer.block;
    const Count elements = m_plan.buckets->elements();
    PerBucket transposed = m_writer.like(values, "transposed blocks");
    std::vector<Copy> copies;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Region by_columns = Region::strided(
          transposed[i], 0, {{elements / (edge * edge), edge * edge}, {edge, 1}, {edge, edge}});
      const Region whole{values[i], 0, elements};
      copies.push_back({whole, by_columns});
    }
    copy_on_tiles(m_builder, std::move(copies), phase::transpose);
    return transposed;
  }

  /// The initial distribution: the tiles of each run of consecutive buckets all receive the whole
  /// run. Returns each tile's variable for it.
  PerBucket gather_buckets(Gatherer& gatherer, PerBucket buckets) const {
    const Count length = m_geometry.distributed_buckets();
    const Count elements = length * m_builder[buckets.front()].elements;
    const auto tile_of = [&](VariableId bucket) { return m_builder[bucket].tile; };
    std::vector<Slice> slices;
    for (Count first = 0; first < m_geometry.buckets(); first += length) {
      // A slice lists its tiles in ascending order. The kernels take the buckets in any order.
      const std::span<VariableId> run = std::span(buckets).subspan(first, length);
      std::ranges::sort(run, {}, tile_of);
      slices.push_back({elements, {}, {first, first + length}});
      std::ranges::transform(run, std::back_inserter(slices.back().users), tile_of);
    }
    return m_writer.from_tiles(gatherer.add(slices, buckets, "cell's buckets"));
  }

  void distribute(std::span<const VariableId> dense, const PerBucket& meta_info,
                  const PerBucket& values) {
    Gatherer gatherer(m_builder);
    const Operand& operand = is_forward() ? m_plan.inputs : m_plan.gradients;
    m_dense = m_writer.from_tiles(gatherer.add(operand.slices, dense, "dense slice"));
    const PerBucket gathered_meta_info = gather_buckets(gatherer, meta_info);
    const PerBucket gathered_values = gather_buckets(gatherer, values);
    std::move(gatherer).emit(phase::exchange);

    kernels::BucketJob job = m_writer.job();
    job.buckets = m_geometry.distributed_buckets();
    job.clears = true;
    job.visit = [geometry = m_geometry, run = job.buckets](Count bucket, Count /*iteration*/) {
      return kernels::BucketVisit{geometry.cell_of(bucket), bucket / run * run};
    };
    m_writer.compute(phase::multiply, Activity::Imbalance, job,
                     operands(gathered_meta_info, gathered_values));
  }

  void propagate(PropagationBuffers buckets) {
    const LoopSteps steps = steps_after_distribution(m_geometry, m_plan.buckets->overflow);
    const kernels::BucketJob job =
        with_shifted_buckets(m_writer.job(), m_geometry, steps, m_geometry.distributed_buckets());
    m_writer.test_entry();
    Count iteration = 0;
    for (const LoopStep step : steps) {
      if (step == LoopStep::Compute) {
        const auto body = [&] {
          m_writer.compute(phase::propagation, Activity::Propagation, job,
                           operands(buckets[0], buckets[1]));
        };
        m_writer.call(fmt::format("compute {}", buckets.current), body, iteration++);
      } else if (step == LoopStep::TestBitmap) {
        m_writer.test_bitmap();
      } else {
        m_writer.shift(phase::propagation, "buckets", buckets, step);
      }
    }
  }

  const PassPlan& m_plan;
  const Geometry& m_geometry;
  Builder& m_builder;
  LoopWriter m_writer;
  PerBucket m_dense;
  Tensor m_partials;
};

}  // namespace

std::vector<VariableId> lower_product(const PassPlan& plan, const PassVariables& variables,
                                      StorageId result, Builder& builder) {
  return ProductWriter(plan, builder).run(variables, result);
}

}  // namespace tilesim::compiler::sparse
