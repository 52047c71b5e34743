// The weight gradient: each bucket must meet every part of the batch, of every cell that it holds.
#include <fmt/core.h>

#include "models/compiler/builder/router.hpp"
#include "models/compiler/planners/sparse/cost.hpp"
#include "models/compiler/planners/sparse/loop_writer.hpp"
#include "models/kernels/elementwise.hpp"

namespace tilesim::sparse {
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
    const PerBucket meta_info =
        on_own_tiles({variables.meta_info.begin(), variables.meta_info.end()});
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
      sums = move_buckets(Cargo({meta_info, sums}), by_row, by_column);
    } else {
      move_inputs(meta_info, sums, Cargo({by_row}), Cargo({by_column}));
    }
    return in_result ? sums : stored(sums, result);
  }

 private:
  Region whole(VariableId variable) const { return {variable, 0, m_builder[variable].elements}; }

  PerBucket on_own_tiles(PerBucket meta_info) {
    const auto lies_right = [&](const VariableId& id) {
      return m_builder[id].tile == m_plan.tile_of(&id - meta_info.data());
    };
    if (std::ranges::all_of(meta_info, lies_right)) {
      return meta_info;
    }
    PerBucket moved = m_writer.like(meta_info, "meta-info");
    std::vector<Copy> copies;
    for (std::size_t i = 0; i < moved.size(); ++i) {
      copies.push_back({whole(meta_info[i]), whole(moved[i])});
    }
    Router router(m_builder, Activity::Rearranging);
    router.add_wave(std::move(copies));
    std::move(router).emit(phase::exchange, phase::exchange);
    return moved;
  }

  /// The matrix unit takes a block's rows a grain of the batch at a time.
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

  /// The first compute clears the sums. Those of the visit at home are what the planner prices.
  void compute(const BucketJob& model, const LoopWriter::Operands& operands,
               const std::string& where, Count iteration) {
    const bool at_home = m_computes < m_parts.z;
    const bool clears = m_computes++ == 0;
    const auto body = [&] {
      BucketJob job = model;
      job.clears = clears;
      m_writer.compute(at_home ? phase::multiply : phase::propagation,
                       at_home ? Activity::Imbalance : Activity::Propagation, job, operands);
    };
    m_writer.call(fmt::format("compute {} {} {}", clears, at_home, where), body, iteration);
  }

  PerBucket move_buckets(Cargo buckets, const PerBucket& by_row, const PerBucket& by_column) {
    const Itinerary itinerary = round_trip(m_parts, m_plan.buckets->overflow);
    BucketJob job = m_writer.job();
    job.visit = travelling_buckets(m_geometry, itinerary);
    m_writer.test_entry();
    Count z_shifts = 0;
    for (const Move move : itinerary) {
      if (move == Move::Compute) {
        compute(job, {buckets[0], buckets[1], by_row, by_column}, std::to_string(buckets.place),
                m_computes);
      } else if (move == Move::TestBitmap) {
        m_writer.test_bitmap();
      } else {
        const bool priced = move == Move::ShiftZ && z_shifts++ < m_parts.z;
        m_writer.shift(priced ? phase::move : phase::propagation, "buckets", buckets, move);
      }
    }
    return buckets[1];
  }

  /// One part of the batch goes from its tile to all those of its cell.
  void broadcast(Count part, const Cargo& by_row, const Cargo& by_column) {
    const bool at_home = m_computes < m_parts.z;
    const char* name = at_home ? phase::move : phase::propagation;
    m_writer.call(fmt::format("broadcast {} {} {}", part, by_row.place, by_column.place), [&] {
      Router router(m_builder, at_home ? Activity::Exchange : Activity::Propagation);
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

  void move_inputs(const PerBucket& meta_info, const PerBucket& sums, Cargo by_row,
                   Cargo by_column) {
    Itinerary itinerary = visits_abroad(m_parts, m_plan.buckets->overflow, false);
    if (!itinerary.empty() && m_parts.z > 1) {
      // The vendor's loops each shift once too often.
      itinerary.insert(itinerary.end(), m_parts.y > 1 ? 1 : 0, Move::ShiftY);
      itinerary.insert(itinerary.end(), m_parts.x > 1 ? 1 : 0, Move::ShiftX);
    }
    itinerary.insert(itinerary.begin(), Move::Compute);
    BucketJob job = m_writer.job();
    job.visit = travelling_inputs(m_geometry, itinerary);
    if (m_parts.z > 1) {
      m_row_part = m_writer.like(by_row[0], "part of the batch");
      m_column_part = m_writer.like(by_column[0], "part of the batch");
    }
    m_writer.test_entry();
    for (const Move move : itinerary) {
      if (move == Move::TestBitmap) {
        m_writer.test_bitmap();
      } else if (move == Move::ShiftX) {
        m_writer.shift(phase::propagation, "gradients", by_row, move, -1);
      } else if (move == Move::ShiftY) {
        m_writer.shift(phase::propagation, "inputs", by_column, move, -1);
      } else if (m_parts.z == 1) {
        compute(job, {meta_info, sums, by_row[0], by_column[0]},
                fmt::format("{} {}", by_row.place, by_column.place), m_computes);
      } else {
        for (Count part = 0; part < m_parts.z; ++part) {
          broadcast(part, by_row, by_column);
          compute(job, {meta_info, sums, m_row_part, m_column_part}, {}, m_computes / m_parts.z);
        }
      }
    }
  }

  /// Casts the sums to the result, or only copies them.
  PerBucket stored(const PerBucket& sums, StorageId storage) {
    const Layer& layer = m_geometry.layer;
    PerBucket result = m_writer.add_variables(layer.data, m_plan.buckets->elements(), storage);
    std::vector<Launch> casts;
    std::vector<Copy> copies;
    for (Count i = 0; i < m_geometry.buckets(); ++i) {
      if (layer.executed_partials() == layer.data) {
        copies.push_back({whole(sums[i]), whole(result[i])});
      } else {
        const ExpressionTask cast{whole(sums[i]), whole(result[i]), layer.executed_partials(),
                                  layer.data};
        casts.push_back({m_plan.tile_of(i), make_vertex(cast)});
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

}  // namespace tilesim::sparse
