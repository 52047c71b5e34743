// The forward pass and the input gradient: the dense slices stay, and the buckets travel.
#include <fmt/core.h>

#include "models/compiler/builder/router.hpp"
#include "models/compiler/planners/reduction/lower.hpp"
#include "models/compiler/planners/sparse/cost.hpp"
#include "models/compiler/planners/sparse/loop_writer.hpp"

namespace tilesim::sparse {
namespace {

class ProductWriter {
 public:
  ProductWriter(const PassPlan& plan, Builder& builder)
      : m_plan(plan), m_geometry(plan.geometry()), m_builder(builder), m_writer(plan, builder) {}

  std::vector<VariableId> run(const PassVariables& variables, StorageId result) {
    const PerBucket meta_info(variables.meta_info.begin(), variables.meta_info.end());
    PerBucket values(variables.values.begin(), variables.values.end());
    if (m_geometry.method(m_plan.pass) == SparseMethod::TransposeAmpBlock) {
      values = with_blocks_turned(values);
    }
    const StorageId storage = m_plan.reduction ? m_builder.temporary_storage("partials") : result;
    m_partials =
        m_builder.add_tensor(m_plan.partials, m_geometry.layer.executed_partials(), storage);
    distribute(is_forward() ? variables.inputs : variables.gradients, meta_info, values);
    propagate(Cargo({meta_info, values}));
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

  PerBucket with_blocks_turned(const PerBucket& values) {
    const Count edge = m_geometry.layer.block;
    const Count elements = m_plan.buckets->elements();
    PerBucket turned = m_writer.like(values, "transposed blocks");
    std::vector<Copy> copies;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Region by_columns = Region::strided(
          turned[i], 0, {{elements / (edge * edge), edge * edge}, {edge, 1}, {edge, edge}});
      const Region whole{values[i], 0, elements};
      copies.push_back({whole, by_columns});
    }
    copy_on_tiles(m_builder, std::move(copies), phase::transpose);
    return turned;
  }

  /// A cell's buckets, as the slice that all its tiles need.
  std::vector<Slice> cells_of(const PerBucket& variables) const {
    const Count buckets = m_geometry.partition().z;
    std::vector<Slice> slices;
    for (Count first = 0; first < m_geometry.buckets(); first += buckets) {
      slices.push_back(
          {buckets * m_builder[variables[first]].elements, {}, {first, first + buckets}});
      for (Count bucket = first; bucket < first + buckets; ++bucket) {
        slices.back().users.push_back(m_plan.tile_of(bucket));
      }
    }
    return slices;
  }

  void distribute(std::span<const VariableId> dense, const PerBucket& meta_info,
                  const PerBucket& values) {
    Gatherer gatherer(m_builder);
    const Operand& operand = is_forward() ? m_plan.inputs : m_plan.gradients;
    m_dense = m_writer.from_tiles(gatherer.add(operand.slices, dense, "dense slice"));
    const PerBucket cell_meta_info =
        m_writer.from_tiles(gatherer.add(cells_of(meta_info), meta_info, "cell's buckets"));
    const PerBucket cell_values =
        m_writer.from_tiles(gatherer.add(cells_of(values), values, "cell's buckets"));
    std::move(gatherer).emit(phase::exchange);

    BucketJob job = m_writer.job();
    job.buckets = m_geometry.partition().z;
    job.clears = true;
    job.visit = [buckets = job.buckets](Count position, Count /*iteration*/) {
      return BucketVisit{position / buckets, position / buckets * buckets};
    };
    m_writer.compute(phase::multiply, Activity::Imbalance, job,
                     operands(cell_meta_info, cell_values));
  }

  void propagate(Cargo buckets) {
    const Itinerary itinerary =
        visits_abroad(m_geometry.partition(), m_plan.buckets->overflow, true);
    BucketJob job = m_writer.job();
    job.visit = travelling_buckets(m_geometry, itinerary);
    m_writer.test_entry();
    Count iteration = 0;
    for (const Move move : itinerary) {
      if (move == Move::Compute) {
        const auto body = [&] {
          m_writer.compute(phase::propagation, Activity::Propagation, job,
                           operands(buckets[0], buckets[1]));
        };
        m_writer.call(fmt::format("compute {}", buckets.place), body, iteration++);
      } else if (move == Move::TestBitmap) {
        m_writer.test_bitmap();
      } else {
        m_writer.shift(phase::propagation, "buckets", buckets, move);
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

}  // namespace tilesim::sparse
