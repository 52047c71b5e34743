#include "models/compiler/ops/collective.hpp"

#include <cmath>

#include <fmt/core.h>

#include "models/compiler/ops/table.hpp"
#include "models/compiler/planners/collectives/plan.hpp"

namespace tilesim {
namespace {

class Collective final : public Operation {
 public:
  explicit Collective(collectives::Request given) : request(std::move(given)) {}

  std::vector<TensorType> result_types() const override { return {request.result}; }

  Count flops() const override {
    const Count elements = request.input.elements();
    const bool adds = request.reduces() && is_floating(request.input.element);
    return adds ? elements - ceil_div(elements, request.replicas) : 0;
  }

  Reference evaluate(Arrays inputs) const override { return evaluate_on(0, inputs); }

  Reference evaluate_on(Count replica, Arrays inputs) const override {
    Reference result{Array(request.result)};
    const Count given = request.input.elements();
    if (!request.reduces()) {
      for (Count i = 0; i < result.values.size(); ++i) {
        result.values.set(i, inputs[i / given]->get(i % given));
      }
      return result;
    }
    const Count start = request.gathers() ? 0 : replica * result.values.size();
    for (Count i = 0; i < result.values.size() && start + i < given; ++i) {
      double sum = 0;
      for (const Array* input : inputs) {
        sum += input->get(start + i);
      }
      result.values.set(i, sum);
    }
    const auto terms = static_cast<double>(request.replicas);
    const ElementType type = request.input.element;
    result.magnitude = root_mean_square(*inputs.front()) * std::sqrt(terms);
    result.tolerance = is_floating(type) ? allowance_of_sum(type, type, terms) : 0;
    return result;
  }

  collectives::Request request;
};

template <collectives::Kind kind>
std::unique_ptr<Operation> read_collective(const Field& op, const OpContext& context) {
  const OpInput& input = context.inputs.front();
  collectives::Request request{kind, input.type, input.type, context.replicas,
                               input.is_replica_equal};
  if (input.type.elements() == 0) {
    op.refuse("its input is empty", "give each axis a size of 1 or more");
  }
  if (request.reduces() && input.type.element == ElementType::Fp8) {
    op.refuse(fmt::format("it cannot add {} values", name_of(input.type.element)),
              "cast them to float or half first");
  }
  if (kind != collectives::Kind::AllReduce) {
    Shape& shape = request.result.shape;
    shape.resize(std::max<std::size_t>(shape.size(), 1), 1);
    shape[0] = request.gathers() ? checked_product(shape[0], context.replicas)
                                 : ceil_div(shape[0], context.replicas);
  }
  return std::make_unique<Collective>(std::move(request));
}

class CollectivePlan final : public UnitPlan {
 public:
  CollectivePlan(std::span<const Member> unit, const Machine& machine, TileSet tiles)
      : m_plan(collectives::plan(dynamic_cast<const Collective&>(*unit.front().operation).request,
                                 tiles)) {
    const collectives::Request& request = m_plan.request;
    estimate = collectives::estimate(m_plan, machine);
    compute_sets = m_plan.compute_sets();
    const Count halves = request.reduces() && request.gathers() ? 2 : 1;
    members.push_back({{{.layout = m_plan.input, .priced = true, .padded = true}},
                       {m_plan.result},
                       {{"rounds", halves * m_plan.rounds()},
                        {"shard_elements", element_count(m_plan.shard->shape)},
                        {"tiles", m_plan.tiles.size}}});
    if (request.is_local && request.replicas > 1) {
      notes.emplace_back("its input is equal on all replicas, so nothing crosses a link");
    }
  }

  void lower(std::span<MemberTensors> tensors, Builder& builder) const override {
    MemberTensors& own = tensors.front();
    own.results = {
        collectives::lower(m_plan, own.inputs.front(), builder.tensor_storage(own.name), builder)};
  }

 private:
  collectives::Plan m_plan;
};

template <collectives::Kind kind>
OpKind collective_kind(std::string_view name) {
  return {
      .name = name,
      .keys = {},
      .input_count = {1, 1},
      .chooses_layouts = true,
      .across_replicas = kind == collectives::Kind::ReduceScatter ? AcrossReplicas::Scatters
                                                                  : AcrossReplicas::Equalises,
      .type_rule = kind == collectives::Kind::AllGather ? TypeRule::AsGiven : TypeRule::Arithmetic,
      .read = read_collective<kind>,
      .plan = make_plan<CollectivePlan>};
}

}  // namespace

TensorType shard_of(const TensorType& whole, Count replicas) {
  return {{ceil_div(whole.elements(), replicas)}, whole.element};
}

std::unique_ptr<Operation> make_shard_gather(const TensorType& whole, Count replicas) {
  return std::make_unique<Collective>(collectives::Request{
      collectives::Kind::AllGather, shard_of(whole, replicas), whole, replicas});
}

std::vector<OpKind> collective_kinds() {
  using enum collectives::Kind;
  return {collective_kind<AllReduce>("all_reduce"), collective_kind<AllGather>("all_gather"),
          collective_kind<ReduceScatter>("reduce_scatter")};
}

}  // namespace tilesim
