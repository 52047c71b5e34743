#include <cmath>

#include <fmt/core.h>

#include "models/compiler/ops/keys.hpp"
#include "models/compiler/ops/reduce_reference.hpp"
#include "models/compiler/ops/table.hpp"
#include "models/compiler/planners/reduction/cost.hpp"
#include "models/compiler/planners/reduction/lower.hpp"
#include "models/core/elements.hpp"
#include "models/tensor/views.hpp"

namespace tilesim {
namespace {

class Reduce final : public Operation {
 public:
  Reduce(reduction::Contract contract, bool keep_dims, CostModel model = CostModel::Vendor)
      : m_contract(std::move(contract)),
        m_model(model),
        m_shape(keep_dims ? m_contract.kept_shape() : m_contract.output_shape()) {
    if (m_contract.supplied_output && !keep_dims) {
      m_shape = m_contract.supplied_output->shape;
    }
  }

  const reduction::Contract& contract() const { return m_contract; }
  CostModel model() const { return m_model; }
  const Shape& shape() const { return m_shape; }

  std::vector<TensorType> result_types() const override {
    return {{m_shape, m_contract.output_type()}};
  }

  bool reads_whole(std::size_t /*input*/) const override { return true; }

  Count flops() const override {
    const Count per_element = m_contract.function == ReduceFunction::SquareAdd ? 2 : 1;
    return is_floating(m_contract.input.element) ? m_contract.input.elements() * per_element : 0;
  }

  std::optional<Slicing> slicing(std::size_t input, Count axis) const override {
    const ReduceFunction function = m_contract.function;
    const bool keeps_dims = m_shape == m_contract.kept_shape();
    const bool updates_oddly =
        m_contract.update && (m_contract.supplied_output->shape != m_shape ||
                              (!keeps_dims && m_shape != m_contract.output_shape()));
    if (input > 0 || updates_oddly) {
      return std::nullopt;
    }
    const bool has_scale_tensor = m_contract.scale && m_contract.scale->tensor;
    Slicing slicing{{axis}};
    if (!m_contract.reduces(axis)) {
      slicing.result_axis = 0;
      for (Count before = 0; before < axis; ++before) {
        *slicing.result_axis += keeps_dims || !m_contract.reduces(before) ? 1 : 0;
      }
    } else if (m_contract.update || function == ReduceFunction::LogAdd) {
      return std::nullopt;  // An update must count once, and a slice of one row has no log-sum.
    } else if (function != ReduceFunction::SquareAdd) {
      slicing.combiner = reduce_function_names.at(index(function));
    }
    slicing.input_axes.resize(m_contract.update ? 2 : 1, slicing.result_axis);
    slicing.input_axes.resize(slicing.input_axes.size() + (has_scale_tensor ? 1 : 0));
    return slicing;
  }

  Reference evaluate(Arrays inputs) const override {
    return reduce_reference(m_contract, m_shape, inputs);
  }

 private:
  reduction::Contract m_contract;
  CostModel m_model;
  Shape m_shape;
};

std::vector<Count> read_dims(const Field& op, const Shape& shape) {
  std::vector<Count> dims;
  for (const Field& item : op.require("dims", "list the axes to reduce, as in dims: [0]").items()) {
    dims.push_back(read_axis(item, shape));
  }
  return dims;
}

std::unique_ptr<Operation> read_reduce(const Field& op, const OpContext& context) {
  std::span<const OpInput> inputs = context.inputs;
  reduction::Contract contract{.input = inputs.front().type,
                               .dims = read_dims(op, inputs.front().type.shape),
                               .stated_type = read_type(op, "dtype"),
                               .in_vertex_partials = read_type(op, "partials"),
                               .inter_tile_partials = read_type(op, "inter_tile_partials")};
  if (const std::optional<Field> function = op.find("fn")) {
    const Words names(reduce_function_names.begin(), reduce_function_names.end());
    contract.function = static_cast<ReduceFunction>(function->position_among(names));
  }
  if (const std::optional<Field> scale = op.find("scale"); scale && scale->is_number()) {
    if (!std::isfinite(rounded(ElementType::Float, scale->number()))) {
      scale->refuse(fmt::format("{} is not a finite float", scale->text()), "give one that is");
    }
    contract.scale = {.constant = scale->number()};
  } else if (scale) {
    contract.scale = {.tensor = inputs.back().type, .tensor_id = inputs.back().id};
    inputs = inputs.first(inputs.size() - 1);
  }
  if (inputs.size() > 1) {
    contract.supplied_output = inputs[1].type;
    contract.update = true;
  }
  contract.check();
  return std::make_unique<Reduce>(std::move(contract), read_flag(op, "keep_dims"),
                                  read_cost_model(op));
}

/// Tensors that have no place yet are laid out linearly.
reduction::Request request_of(const Member& member, TileSet tiles) {
  reduction::Request request{dynamic_cast<const Reduce&>(*member.operation).contract()};
  const reduction::Contract& contract = request.contract;
  request.input = or_linear(member.inputs.front(), contract.input, tiles);
  if (const std::optional<TensorType>& old = contract.supplied_output) {
    const std::vector<Interval> parts =
        reduction::linear_output_parts(old->elements(), old->element, tiles);
    request.output =
        member.inputs[1] ? member.inputs[1] : share(dealt(row_major(old->shape), parts, tiles));
    if (!is_dense(*request.output)) {
      request.output = share(compacted(*request.output));
    }
  }
  if (contract.scale && contract.scale->tensor) {
    request.scale = or_linear(member.inputs.back(), *contract.scale->tensor, tiles);
  }
  return request;
}

PlanFacts vertex_counts(const reduction::Plan& plan) {
  std::array<Count, specialisation_names.size()> counts{};
  for (const reduction::Round& round : plan.rounds) {
    for (const reduction::Task& task : round.tasks) {
      if (const auto* vertex = std::get_if<ReductionTask>(&task.vertex)) {
        ++counts.at(index(vertex->kind));
      }
    }
  }
  PlanFacts facts;
  for (std::size_t kind = 0; kind < counts.size(); ++kind) {
    facts.emplace_back(fmt::format("vertices.{}", specialisation_names.at(kind)), counts.at(kind));
  }
  return facts;
}

MemberPlan terms_of(const reduction::Request& request, const reduction::Outcome& outcome,
                    const Shape& result_shape) {
  const reduction::Contract& contract = request.contract;
  const SharedLayout& output = outcome.output.layout;
  MemberPlan terms{
      {{request.input}},
      {output->shape == result_shape ? output : share(reshaped(*output, result_shape))},
      {{"rows", contract.rows()},
       {"columns", contract.columns()},
       {"partials", std::string(name_of(contract.in_vertex_type()))},
       {"stages", outcome.stages},
       {"merged_group", outcome.group},
       {"worker_quota", outcome.quota}},
      std::max<Count>(contract.input.elements(), 1)};
  if (request.output) {
    terms.in_place_of = terms.inputs.size();
    terms.inputs.push_back({request.output, true});
  }
  if (request.scale) {
    terms.inputs.push_back({request.scale});
  }
  return terms;
}

class ReducePlan final : public UnitPlan {
 public:
  ReducePlan(std::span<const Member> unit, const Machine& machine, TileSet tiles) {
    std::vector<reduction::Request> requests;
    for (const Member& member : unit) {
      requests.push_back(request_of(member, tiles));
    }
    m_plan = reduction::plan(requests, machine, tiles);
    const bool is_corrected = std::ranges::any_of(unit, [](const Member& member) {
      return dynamic_cast<const Reduce&>(*member.operation).model() == CostModel::Corrected;
    });
    const CostModel model = is_corrected ? CostModel::Corrected : CostModel::Vendor;
    estimate = reduction::estimate(m_plan, machine, model);
    compute_sets = m_plan.compute_sets();
    PlanFacts shared = vertex_counts(m_plan);
    shared.emplace_back("cost_model", std::string(name_of(model)));
    for (std::size_t i = 0; i < unit.size(); ++i) {
      const Shape& shape = dynamic_cast<const Reduce&>(*unit[i].operation).shape();
      members.push_back(terms_of(requests[i], m_plan.outcomes[i], shape));
      std::ranges::copy(shared, std::back_inserter(members.back().facts));
    }
  }

  void lower(std::span<MemberTensors> tensors, Builder& builder) const override {
    std::vector<reduction::Operands> operands;
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      const std::vector<Tensor>& inputs = tensors[i].inputs;
      const SharedLayout& layout = members[i].results.front();
      const ElementType type = m_plan.outcomes[i].output_type;
      const bool updates = inputs.size() > 1 && members[i].inputs[1].overwritten;
      const Tensor result =
          updates ? Tensor{layout, type, inputs[1].variables}
                  : builder.add_tensor(layout, type, builder.tensor_storage(tensors[i].name));
      operands.push_back({inputs.front(), result});
      if (inputs.size() > (updates ? 2 : 1)) {
        operands.back().scale = inputs.back();
      }
      tensors[i].results = {result};
    }
    reduction::lower(m_plan, operands, builder);
  }

 private:
  reduction::Plan m_plan;
};

}  // namespace

OpKind reduce_kind() {
  return {.name = "reduce",
          .keys = {"fn", "dims", "keep_dims", "scale", "dtype", "group", "partials",
                   "inter_tile_partials", "cost_model"},
          .tensor_keys = {"scale"},
          .input_count = {1, 2},
          .type_rule = TypeRule::Reduction,
          .read = read_reduce,
          .plan = make_plan<ReducePlan>};
}

}  // namespace tilesim
