#include <map>

#include "models/compiler/builder/router.hpp"
#include "models/compiler/planners/dense/plan.hpp"

namespace tilesim::compiler::dense {
namespace {

/// The variables that one round works on.
struct RoundOperands {
  std::vector<VariableId> streamed;
  std::vector<VariableId> held;
  std::vector<VariableId> sums{};  ///< The sums of earlier rounds, if this round adds to them.
  bool is_streamed_gathered = false;
  bool is_held_gathered = false;
};

/// Runs the kernel, and returns each tile's partials, which it allocates in `storage`.
std::vector<VariableId> add_multiply(const Plan& plan, Count round, const RoundOperands& by_tile,
                                     StorageId storage, Builder& builder) {
  const Tiling& tiling = plan.tiling;
  std::vector<VariableId> partials;
  std::vector<Launch> launches;
  for (Count i = 0; i < tiling.choice().tiles(); ++i) {
    const Split position = tiling.position_of(i);
    const TileId tile = tiling.tile_at(position);
    const Brick brick = tiling.brick_at(position, round);
    const Count elements = brick.groups.size() * brick.rows.size() * brick.columns.size();
    partials.push_back(builder.add_variable(tile, plan.product.partials, elements, storage));
    const kernels::ProductTask task{
        tiling.choice().kernel,
        by_tile.streamed[index(tile)],
        by_tile.held[index(tile)],
        partials.back(),
        brick.groups.size(),
        brick.rows.size(),
        intersection(brick.depth, {0, tiling.extents().depth}).size(),
        intersection(brick.columns, {0, tiling.extents().columns}).size()};
    launches.push_back({tile, kernels::make_vertex(task)});
  }
  builder.compute(phase::multiply, std::move(launches));
  return partials;
}

/// Gathers the operands, multiplies and reduces. Returns the sums, allocating them in `storage` if
/// they are new.
std::vector<VariableId> add_round(const Plan& plan, Count round, const RoundOperands& operands,
                                  StorageId storage, Builder& builder) {
  const RoundPlan& planned = plan.round_plans[plan.plan_of_round[round]];
  Gatherer gatherer(builder);
  const auto gather = [&](const Operand& operand, std::span<const VariableId> variables,
                          bool is_gathered, std::string_view role) {
    return is_gathered
               ? by_tile(operand.slices_of(round), variables, builder.machine().tiles)
               : gatherer.add(operand.slices_of(round), variables, role, plan.product.input);
  };
  const RoundOperands of_tiles{
      gather(plan.streamed, operands.streamed, operands.is_streamed_gathered, "streamed operand"),
      gather(plan.held, operands.held, operands.is_held_gathered, "held operand")};
  std::move(gatherer).emit(phase::exchange);

  if (planned.summing.is_idle()) {
    return add_multiply(plan, round, of_tiles, storage, builder);
  }
  const std::vector<VariableId> partials =
      add_multiply(plan, round, of_tiles, builder.temporary_storage("partials"), builder);
  std::vector<VariableId> sums =
      operands.sums.empty() ? builder.add_variables(planned.sums, planned.summing.output, storage)
                            : operands.sums;
  partial_sums::lower(planned.summing, partials, planned.sum_slices, sums, builder);
  return sums;
}

/// Gathers the streamed operand for all the rounds. Returns a variable for each user of each slice.
VariableList gather_streamed(const Plan& plan, std::span<const VariableId> stored,
                             Builder& builder) {
  const std::span<const Slice> slices = plan.streamed.slices_of(0);
  Gatherer gatherer(builder);
  const std::vector<VariableId> of_tiles =
      gatherer.add(slices, stored, "streamed operand", plan.product.input);
  std::move(gatherer).emit(phase::exchange);
  VariableList gathered;
  for (const Slice& slice : slices) {
    for (const TileId user : slice.users) {
      gathered.append(of_tiles[index(user)], 1);
    }
  }
  return gathered;
}

/// Writes the serial rounds of a product. Rounds of one kind are lowered once. If they also share
/// their code on the tiles, they are calls of one function: each copies its slices of the operands
/// into the function's own variables, and copies its sums out.
class SerialRounds {
 public:
  SerialRounds(const Plan& plan, StorageId result, Builder& builder)
      : m_plan(plan), m_result(result), m_builder(builder) {}

  /// Returns the variables of all the sums.
  std::vector<VariableId> run(std::span<const VariableId> streamed,
                              std::span<const VariableId> held) && {
    const bool accumulates = m_plan.tiling.choice().serial_depth > 1;
    const std::optional<VariableList> gathered =
        is_streamed_gathered() ? std::optional(gather_streamed(m_plan, streamed, m_builder))
                               : std::nullopt;
    VariableList all_sums;
    for (Count round = 0; round < m_plan.tiling.choice().rounds(); ++round) {
      const bool updates = accumulates && round > 0;
      const std::vector arguments{
          gathered ? *gathered : slices_of(m_plan.streamed, streamed, round),
          slices_of(m_plan.held, held, round), updates ? all_sums : VariableList()};
      const VariableList sums = add(round, arguments);
      all_sums.append(sums, 0, updates ? 0 : sums.size());
    }
    return all_sums.expanded();
  }

 private:
  /// What the rounds of one kind share.
  struct Kind {
    Fragment body;
    std::optional<FunctionId> function{};
    std::vector<VariableList> parameters{};  ///< The function's variables for the operands.
    std::vector<std::size_t> copied{};       ///< The operands that differ from round to round.
    Fragment copy_in{};
    VariableList sums{};
    Fragment copy_out{};
  };

  bool is_streamed_gathered() const {
    return gathers_streamed_first(m_plan.product, m_plan.tiling.choice());
  }

  static VariableList slices_of(const Operand& operand, std::span<const VariableId> all,
                                Count round) {
    const std::span<const Slice> slices = operand.slices_of(round);
    const Interval buffers{slices.front().buffers.begin, slices.back().buffers.end};
    return VariableList(all.subspan(buffers.begin, buffers.size()));
  }

  /// Writes one round, and returns its sums. `arguments` are the streamed operand, the held operand
  /// and any earlier sums.
  VariableList add(Count round, const std::vector<VariableList>& arguments) {
    const std::size_t number = m_plan.plan_of_round[round];
    const bool is_call = m_plan.round_plans[number].is_function;
    if (!m_kinds.contains(number)) {
      m_kinds.emplace(number, Kind{lower_body(round, arguments, is_call)});
    }
    Kind& kind = m_kinds.at(number);
    if (!is_call) {
      return m_builder.append(kind.body, arguments).front();
    }
    if (!kind.function) {
      define_function(kind, arguments);
    }
    return add_call(kind, arguments);
  }

  Fragment lower_body(Count round, const std::vector<VariableList>& arguments, bool is_call) const {
    Builder body = m_builder.for_fragment();
    const auto parameter = [&](std::size_t i) {
      return body.add_parameter(m_builder.table_of(arguments[i]));
    };
    const RoundOperands operands{parameter(0), parameter(1), parameter(2), is_streamed_gathered()};
    const StorageId storage =
        is_call || m_plan.has_last_cast() ? body.temporary_storage("sums") : body.tensor_storage();
    const VariableList sums(add_round(m_plan, round, operands, storage, body));
    return std::move(body).finish_fragment({sums});
  }

  void define_function(Kind& kind, const std::vector<VariableList>& arguments) {
    kind.parameters = arguments;
    std::vector<VariableTable> tables;
    for (const std::size_t i : {0, 1}) {
      if ((i == 0 ? m_plan.streamed : m_plan.held).slices.size() > 1) {
        kind.copied.push_back(i);
        kind.parameters[i] = add_like(arguments[i], m_builder.temporary_storage("round's slice"));
        tables.push_back(m_builder.table_of(arguments[i]));
      }
    }
    kind.copy_in = copy_fragment(m_builder, tables, phase::serial);
    kind.function =
        m_builder.define([&] { kind.sums = m_builder.append(kind.body, kind.parameters).front(); });
    kind.copy_out =
        copy_fragment(m_builder, std::array{m_builder.table_of(kind.sums)}, phase::serial);
  }

  VariableList add_call(const Kind& kind, const std::vector<VariableList>& arguments) {
    std::vector<VariableList> pairs;
    for (const std::size_t i : kind.copied) {
      pairs.insert(pairs.end(), {arguments[i], kind.parameters[i]});
    }
    m_builder.append(kind.copy_in, pairs);
    m_builder.call(*kind.function);
    if (kind.sums == arguments.back()) {
      return kind.sums;
    }
    const VariableList sums = add_like(kind.sums, m_result);
    m_builder.append(kind.copy_out, std::array{kind.sums, sums});
    return sums;
  }

  /// Adds variables with the same tiles, types and sizes as `others`.
  VariableList add_like(const VariableList& others, StorageId storage) {
    VariableList variables;
    for (const Variable& other : m_builder.table_of(others)) {
      variables.append(m_builder.add_variable(other.tile, other.type, other.elements, storage), 1);
    }
    return variables;
  }

  const Plan& m_plan;
  StorageId m_result;
  Builder& m_builder;
  std::map<std::size_t, Kind> m_kinds;  ///< By round plan.
};

}  // namespace

std::vector<VariableId> lower(const Plan& plan, const OperandVariables& streamed,
                              const OperandVariables& held, StorageId result, Builder& builder) {
  if (plan.tiling.choice().rounds() == 1) {
    const RoundOperands operands{{streamed.variables.begin(), streamed.variables.end()},
                                 {held.variables.begin(), held.variables.end()},
                                 {},
                                 streamed.is_gathered,
                                 held.is_gathered};
    return add_round(plan, 0, operands, result, builder);
  }
  std::vector<VariableId> sums =
      SerialRounds(plan, result, builder).run(streamed.variables, held.variables);
  if (!plan.has_last_cast()) {
    return sums;
  }
  std::vector<VariableId> narrow =
      builder.add_variables(plan.round_plans.front().sums, plan.product.output, result);
  partial_sums::lower_cast(sums, narrow, builder);
  return narrow;
}

}  // namespace tilesim::compiler::dense
