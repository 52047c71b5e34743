#include "models/compiler/planners/reduction/lower.hpp"

#include "models/compiler/planners/dense/plan.hpp"

namespace tilesim::dense {
namespace {

class ProductLowering {
 public:
  ProductLowering(const Plan& plan, LabelId result, Builder& builder)
      : m_plan(plan), m_choice(plan.tiling.choice()), m_result(result), m_builder(builder) {}

  std::vector<VariableId> run(std::span<const VariableId> streamed,
                              std::span<const VariableId> held) {
    m_sums_label = m_plan.last_cast ? m_builder.temporary_label("sums") : m_result;
    std::vector<Recording> recordings(m_plan.round_plans.size());
    std::vector<VariableId> result;
    Tensor sums;
    for (Count round = 0; round < m_choice.rounds(); ++round) {
      std::vector arguments{stretches_of(m_plan.streamed, streamed, round),
                            stretches_of(m_plan.held, held, round)};
      const bool updates = m_choice.serial_depth > 1 && round > 0;
      if (updates) {
        arguments.push_back(sums);
      }
      const auto lower = [&] { return std::vector{add_round(round, arguments)}; };
      sums = m_builder.reuse(recordings[m_plan.plan_of_round[round]], arguments, lower).front();
      if (!updates) {
        result.insert(result.end(), sums.variables.begin(), sums.variables.end());
      }
    }
    if (!m_plan.last_cast) {
      return result;
    }
    const Tensor narrow = m_builder.add_tensor(sums.layout, m_plan.product.output, m_result);
    reduction::lower(*m_plan.last_cast, std::array{reduction::Operands{sums, narrow}}, m_builder);
    return narrow.variables;
  }

 private:
  /// The variables that hold a round's slices of an operand.
  Tensor stretches_of(const Operand& operand, std::span<const VariableId> all, Count round) const {
    const std::span<const Slice> slices = operand.slices_of(round);
    return {nullptr,
            m_plan.product.input,
            {all.begin() + slices.front().buffers.begin, all.begin() + slices.back().buffers.end}};
  }

  /// `arguments` are the two operands' stretches, and the sums so far if the round adds to them.
  Tensor add_round(Count round, std::span<const Tensor> arguments) {
    const RoundPlan& planned = m_plan.round_plans[m_plan.plan_of_round[round]];
    const Product& product = m_plan.product;
    Gatherer gatherer(m_builder);
    const std::vector<VariableId> streamed =
        gatherer.add(m_plan.streamed.slices_of(round), arguments[0].variables, "streamed operand");
    const std::vector<VariableId> held =
        gatherer.add(m_plan.held.slices_of(round), arguments[1].variables, "held operand");
    std::move(gatherer).emit(phase::exchange);

    const LabelId label = planned.reduction ? m_builder.temporary_label("partials") : m_sums_label;
    const Tensor partials = m_builder.add_tensor(planned.partials, product.partials, label);
    add_multiply(round, streamed, held, partials);
    if (!planned.reduction) {
      return {planned.sums, product.partials, partials.variables};
    }
    const ElementType type = planned.reduction->outcomes.front().output_type;
    Tensor sums = arguments.size() > 2 ? arguments.back()
                                       : m_builder.add_tensor(planned.sums, type, m_sums_label);
    reduction::lower(*planned.reduction, std::array{reduction::Operands{partials, sums}},
                     m_builder);
    return sums;
  }

  void add_multiply(Count round, std::span<const VariableId> streamed,
                    std::span<const VariableId> held, const Tensor& partials) {
    const Tiling& tiling = m_plan.tiling;
    std::vector<Launch> launches;
    for (Count i = 0; i < m_choice.tiles(); ++i) {
      const Split position = tiling.position_of(i);
      const TileId tile = tiling.tile_at(position);
      const Brick brick = tiling.brick_at(position, round);
      const ProductTask task{m_choice.kernel,
                             streamed[index(tile)],
                             held[index(tile)],
                             partials.variables[i],
                             brick.groups.size(),
                             brick.rows.size(),
                             intersection(brick.depth, {0, tiling.extents().depth}).size(),
                             intersection(brick.columns, {0, tiling.extents().columns}).size()};
      launches.push_back({tile, make_vertex(task)});
    }
    m_builder.compute(phase::multiply, std::move(launches));
  }

  const Plan& m_plan;
  const Choice& m_choice;
  LabelId m_result;
  LabelId m_sums_label{};
  Builder& m_builder;
};

}  // namespace

std::vector<VariableId> lower(const Plan& plan, std::span<const VariableId> streamed,
                              std::span<const VariableId> held, LabelId result, Builder& builder) {
  return ProductLowering(plan, result, builder).run(streamed, held);
}

}  // namespace tilesim::dense
