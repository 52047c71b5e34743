// Lowers the weight gradient. An entry's gradient is a sum over the whole batch, so its bucket must
// be processed with every part of the batch of the entry's cell.
#include <fmt/core.h>

#include "models/compiler/builder/router.hpp"
#include "models/compiler/planners/sparse/cost.hpp"
#include "models/compiler/planners/sparse/loop_writer.hpp"
#include "models/compiler/planners/sparse/visits.hpp"
#include "models/kernels/elementwise.hpp"

namespace tilesim::compiler::sparse {
namespace {

class GradientWriter {
 public:
  GradientWriter(const PassPlan& plan, Builder& builder)
      : m_plan(plan),
        m_geometry(plan.geometry()),
        m_parts(m_geometry.partition()),
        m_builder(builder),
        m_writer(plan, builder) {}

  std::vector<VariableId> run(const PassVariables& variables, StorageId result) {
    const Layer& layer = m_geometry.layer;
    const bool buckets_move = m_geometry.choice.buckets_move;
    const PerBucket meta_info = m_writer.on_pass_tiles(variables.meta_info, "meta-info");
    Gatherer gatherer(m_builder);
    PerBucket by_row = m_writer.from_tiles(
        gatherer.add(m_plan.gradients.slices, variables.gradients, "dense slices"));
    PerBucket by_column =
        m_writer.from_tiles(gatherer.add(m_plan.inputs.slices, variables.inputs, "dense slices"));
    std::move(gatherer).emit(phase::exchange);
    if (m_geometry.choice.gradient_on_amp) {
      regroup(by_row, by_column);
    }

    const bool converts = layer.executed_partials() != layer.data;
    const bool in_result = !converts && !(buckets_move && m_plan.compute_sets() > 1);
    PerBucket sums =
        m_writer.add_variables(layer.executed_partials(), m_plan.buckets->elements(),
                               in_result ? result : m_builder.temporary_storage("partials"));
    if (buckets_move) {
      sums = move_buckets(PropagationBuffers({meta_info, sums}), by_row, by_column);
    } else {
      move_inputs(meta_info, sums, PropagationBuffers({by_row}), PropagationBuffers({by_column}));
    }
    return in_result ? sums : stored(sums, result);
  }

 private:
  Region whole(VariableId variable) const { return {variable, 0, m_builder[variable].elements}; }

  /// Reorders the operands by block, batch grain and row, as the matrix unit reads them.
  void regroup(PerBucket& by_row, PerBucket& by_column) {
    const Count edge = m_geometry.layer.block;
    const Count grain = m_geometry.batch_grain;
    const Count batch = m_geometry.extent().z;
    std::vector<Copy> copies;
    for (PerBucket* operand : {&by_row, &by_column}) {
      const PerBucket old = std::exchange(*operand, m_writer.like(*operand, "regrouped slices"));
      for (std::size_t i = 0; i < old.size(); ++i) {
        const Count blocks = m_builder[old[i]].elements / (edge * batch);
        copies.push_back(
            {Region::strided(
                 old[i], 0,
                 {{blocks, edge * batch}, {batch / grain, grain}, {edge, batch}, {grain, 1}}),
             whole((*operand)[i])});
      }
    }
    copy_on_tiles(m_builder, std::move(copies), phase::regroup);
  }

  /// The first compute clears the sums. The first pz work on the tile's own cell, and make up the
  /// `multiply` phase. Later ones are propagation, which the vendor's planner does not price.
  void compute(const kernels::BucketJob& model, const LoopWriter::Operands& operands,
               const std::string& where, Count iteration) {
    const bool in_own_cell = m_computes < m_parts.z;
    const bool clears = m_computes++ == 0;
    const auto body = [&] {
      kernels::BucketJob job = model;
      job.clears = clears;
      m_writer.compute(in_own_cell ? phase::multiply : phase::propagation,
                       in_own_cell ? Activity::Imbalance : Activity::Propagation, job, operands);
    };
    m_writer.call(fmt::format("compute {} {} {}", clears, in_own_cell, where), body, iteration);
  }

  PerBucket move_buckets(PropagationBuffers buckets, const PerBucket& by_row,
                         const PerBucket& by_column) {
    const LoopSteps steps = round_trip(m_parts, m_plan.buckets->overflow);
    const kernels::BucketJob job = with_shifted_buckets(m_writer.job(), m_geometry, steps);
    m_writer.test_entry();
    Count z_shifts = 0;
    for (const LoopStep step : steps) {
      if (step == LoopStep::Compute) {
        compute(job, {buckets[0], buckets[1], by_row, by_column}, std::to_string(buckets.current),
                m_computes);
      } else if (step == LoopStep::TestBitmap) {
        m_writer.test_bitmap();
      } else {
        const bool priced = step == LoopStep::ShiftZ && z_shifts++ < m_parts.z;
        m_writer.shift(priced ? phase::move : phase::propagation, "buckets", buckets, step);
      }
    }
    return buckets[1];
  }

  /// Broadcasts one part of the batch from its tile to all the tiles of its cell.
  void broadcast(Count part, const PropagationBuffers& by_row,
                 const PropagationBuffers& by_column) {
    const bool in_own_cell = m_computes < m_parts.z;
    const char* name = in_own_cell ? phase::move : phase::propagation;
    m_writer.call(fmt::format("broadcast {} {} {}", part, by_row.current, by_column.current), [&] {
      Router router(m_builder, in_own_cell ? Activity::Exchange : Activity::Propagation);
      for (const auto& [from, to] :
           {std::tie(by_row[0], m_row_part), std::tie(by_column[0], m_column_part)}) {
        std::vector<Copy> copies;
        for (Count i = 0; i < m_geometry.buckets(); ++i) {
          copies.push_back({whole(from[i / m_parts.z * m_parts.z + part]), whole(to[i])});
        }
        router.add_wave(std::move(copies));
      }
      std::move(router).emit(name, name);
    });
  }

  void move_inputs(const PerBucket& meta_info, const PerBucket& sums, PropagationBuffers by_row,
                   PropagationBuffers by_column) {
    LoopSteps steps = overflow_steps(m_parts, m_plan.buckets->overflow, false);
    if (!steps.empty() && m_parts.z > 1) {
      // PopLibs makes one needless shift at the end of each loop, and so do we.
      steps.insert(steps.end(), m_parts.y > 1 ? 1 : 0, LoopStep::ShiftY);
      steps.insert(steps.end(), m_parts.x > 1 ? 1 : 0, LoopStep::ShiftX);
    }
    steps.insert(steps.begin(), LoopStep::Compute);
    const kernels::BucketJob job = with_shifted_inputs(m_writer.job(), m_geometry, steps);
    if (m_parts.z > 1) {
      m_row_part = m_writer.like(by_row[0], "part of the batch");
      m_column_part = m_writer.like(by_column[0], "part of the batch");
    }
    m_writer.test_entry();
    for (const LoopStep step : steps) {
      if (step == LoopStep::TestBitmap) {
        m_writer.test_bitmap();
      } else if (step == LoopStep::ShiftX) {
        m_writer.shift(phase::propagation, "gradients", by_row, step, -1);
      } else if (step == LoopStep::ShiftY) {
        m_writer.shift(phase::propagation, "inputs", by_column, step, -1);
      } else if (m_parts.z == 1) {
        compute(job, {meta_info, sums, by_row[0], by_column[0]},
                fmt::format("{} {}", by_row.current, by_column.current), m_computes);
      } else {
        for (Count part = 0; part < m_parts.z; ++part) {
          broadcast(part, by_row, by_column);
          compute(job, {meta_info, sums, m_row_part, m_column_part}, {}, m_computes / m_parts.z);
        }
      }
    }
  }

  /// Casts the sums into the result's storage, or copies them if they have its type.
  PerBucket stored(const PerBucket& sums, StorageId storage) {
    const Layer& layer = m_geometry.layer;
    PerBucket result = m_writer.add_variables(layer.data, m_plan.buckets->elements(), storage);
    std::vector<Launch> casts;
    std::vector<Copy> copies;
    for (Count i = 0; i < m_geometry.buckets(); ++i) {
      if (layer.executed_partials() == layer.data) {
        copies.push_back({whole(sums[i]), whole(result[i])});
      } else {
        const kernels::ExpressionTask cast{whole(sums[i]), whole(result[i]),
                                           layer.executed_partials(), layer.data};
        casts.push_back({m_plan.tile_of(i), kernels::make_vertex(cast)});
      }
    }
    copy_on_tiles(m_builder, std::move(copies), phase::cast);
    m_builder.compute(phase::cast, std::move(casts));
    return result;
  }

  const PassPlan& m_plan;
  const Geometry& m_geometry;
  const Xyz& m_parts;
  Builder& m_builder;
  LoopWriter m_writer;
  Count m_computes = 0;
  PerBucket m_row_part;
  PerBucket m_column_part;
};

}  // namespace

std::vector<VariableId> lower_weight_gradient(const PassPlan& plan, const PassVariables& variables,
                                              StorageId result, Builder& builder) {
  return GradientWriter(plan, builder).run(variables, result);
}

}  // namespace tilesim::compiler::sparse
