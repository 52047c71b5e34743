#include "models/compiler/planners/reduction/stage.hpp"

#include "models/compiler/planners/reduction/operands.hpp"
#include "models/compiler/planners/reduction/sharing.hpp"
#include "models/compiler/planners/reduction/specialise.hpp"

namespace tilesim::compiler::reduction {

ScaleSource::ScaleSource(const PlanTensor& tensor) {
  const Piece& piece = tensor.layout->pieces.front();
  m_tensor = {tensor.variable(piece.buffer), piece.offset, 1};
}

std::optional<VariableId> ScaleSource::on(TileId tile, PlanBuilder& builder,
                                          std::vector<Copy>& moves) const {
  if (m_constant) {
    return builder.add({tile, ElementType::Float, 1, Role::Constant, *m_constant});
  }
  if (!m_tensor) {
    return std::nullopt;
  }
  if (builder[m_tensor->variable].tile == tile && m_tensor->offset == 0) {
    return m_tensor->variable;
  }
  const VariableId variable = builder.add({tile, ElementType::Float, 1, Role::Received});
  moves.push_back({*m_tensor, {variable, 0, 1}});
  return variable;
}

Stage::Stage(PlanBuilder& builder, StageSetup setup)
    : m_builder(builder), m_setup(std::move(setup)), m_rounds{{{m_setup.name}, {m_setup.name}}} {}

void Stage::reduce_on(TileId tile, std::vector<kernels::ReductionRegion> regions) {
  const StageSetup& setup = m_setup;
  const SharingRules rules{.function = setup.function,
                           .input = setup.input,
                           .partials = setup.partials,
                           .output = setup.output,
                           .quota = setup.quota,
                           .cut_columns = setup.cut_columns,
                           .tile_memory = m_builder.machine().tile.memory};
  const auto new_partials = [&](Count elements) {
    return m_builder.add({tile, setup.partials, elements, Role::Partials});
  };
  const std::optional<VariableId> scale = setup.scale.on(tile, m_builder, m_scale_moves);
  // In the order of `Pass`. Only a vertex that writes the output applies the scale and the update.
  const std::array<Selection, 3> by_pass{{
      {{setup.function, setup.input, setup.output, scale, setup.update}, setup.is_first},
      {{setup.function, setup.input, setup.partials}, setup.is_first},
      {{kernels::on_partials(setup.function), setup.partials, setup.output, scale, setup.update}},
  }};
  for (Share& share : share_work(std::move(regions), rules, new_partials)) {
    Round& round = share.pass == Pass::Second ? m_rounds.back() : m_rounds.front();
    for (kernels::ReductionTask& task :
         specialise(std::move(share.regions), by_pass.at(index(share.pass)))) {
      add_task(m_builder, round, tile, std::move(task));
    }
  }
}

void Stage::finish(std::vector<Round>& rounds) && {
  std::ranges::move(m_scale_moves, std::back_inserter(moves()));
  for (Round& round : m_rounds) {
    if (!round.tasks.empty()) {
      rounds.push_back(std::move(round));
    }
  }
}

}  // namespace tilesim::compiler::reduction
