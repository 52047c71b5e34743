#include "models/compiler/ops/collective.hpp"

#include <cmath>

#include "models/compiler/ops/with_casts.hpp"

namespace tilesim::compiler {

Collective::Collective(CollectiveAttributes given, TensorTypes inputs)
    : OperationOf(std::move(given), std::move(inputs)) {
  const TensorType& input = input_types().front();
  if (input.elements() == 0) {
    throw InputError("its input is empty", "give each axis a size of 1 or more");
  }
  if (attributes().reduces() && input.element == ElementType::Fp8) {
    throw InputError(fmt::format("it cannot add {} values", name_of(input.element)),
                     "cast them to float or half first");
  }
}

std::string_view Collective::name() const {
  constexpr std::array names{"all_reduce", "all_gather", "reduce_scatter"};
  return names.at(index(attributes().kind));
}

std::string Collective::attributes_text() const {
  return AttributeText()
      .add("replicas", attributes().group.size)
      .add_unless("stride", attributes().group.stride, Count{1})
      .add_unless("method", collective_method_names.at(index(attributes().method)),
                  collective_method_names.front())
      .add_unless("local", attributes().is_local, false)
      .add_unless("in_blocks", attributes().in_blocks, false)
      .add("shape", attributes().unsharded_shape)
      .text();
}

TensorTypes Collective::result_types() const {
  const CollectiveAttributes& given = attributes();
  TensorType result = input_types().front();
  if (given.unsharded_shape) {
    result.shape = *given.unsharded_shape;
  } else if (given.kind != CollectiveKind::AllReduce) {
    Shape& shape = result.shape;
    shape.resize(std::max<std::size_t>(shape.size(), 1), 1);
    shape[0] = given.gathers() ? checked_product(shape[0], given.group.size)
                               : ceil_div(shape[0], given.group.size);
  }
  return {result};
}

AcrossReplicas Collective::across_replicas() const {
  const bool has_one_group = attributes().group.size == attributes().replicas;
  return attributes().gathers() && has_one_group ? AcrossReplicas::Equalises
                                                 : AcrossReplicas::Scatters;
}

Count Collective::flops() const {
  const Count elements = input_types().front().elements();
  const bool adds = attributes().reduces() && is_floating(input_types().front().element);
  return adds ? elements - ceil_div(elements, attributes().group.size) : 0;
}

std::vector<Reference> Collective::evaluate(Arrays inputs) const {
  return evaluate_on(0, inputs);
}

std::vector<Reference> Collective::evaluate_on(Count replica, Arrays of_all) const {
  const ReplicaGroup& group = attributes().group;
  std::vector<const Array*> inputs;
  inputs.reserve(group.size);
  for (Count rank = 0; rank < group.size; ++rank) {
    inputs.push_back(of_all[group.member(replica, rank)]);
  }
  Reference result{Array(result_types().front())};
  const Count given = input_types().front().elements();
  if (!attributes().reduces()) {
    for (Count i = 0; i < result.values.size(); ++i) {
      result.values.set(i, inputs[i / given]->get(i % given));
    }
    return one_result(std::move(result));
  }
  const Count start = attributes().gathers() ? 0 : group.rank_of(replica) * result.values.size();
  for (Count i = 0; i < result.values.size() && start + i < given; ++i) {
    double sum = 0;
    for (const Array* input : inputs) {
      sum += input->get(start + i);
    }
    result.values.set(i, sum);
  }
  const auto terms = static_cast<double>(group.size);
  const ElementType type = input_types().front().element;
  result.magnitude = root_mean_square(*inputs.front()) * std::sqrt(terms);
  result.tolerance = is_floating(type) ? tolerance_of_sum(type, type, terms) : 0;
  return one_result(std::move(result));
}

SharedOperation make_operation(const CollectiveAttributes& attributes, const TensorTypes& inputs) {
  const TypeRule rule = attributes.reduces() ? TypeRule::Arithmetic : TypeRule::AsGiven;
  return make_with_casts<Collective>(rule, attributes, inputs);
}

const CollectiveAttributes* collective_attributes(const SharedOperation& operation) {
  const auto* collective = operation_as<Collective>(operation);
  return collective != nullptr ? &collective->attributes() : nullptr;
}

TensorType shard_of(const TensorType& whole, Count replicas) {
  return {{ceil_div(whole.elements(), replicas)}, whole.element};
}

}  // namespace tilesim::compiler
