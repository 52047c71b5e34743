#include "models/compiler/ops/sparse_pass.hpp"

#include <cmath>

#include <fmt/core.h>

#include "models/compiler/ops/with_casts.hpp"
#include "models/core/elements.hpp"
#include "models/core/wording.hpp"

namespace tilesim::compiler {
namespace {

/// Throws an InputError unless x or dy has the layer's type and batch, and `channels` channels.
void require_operand(const sparse::Layer& layer, std::string_view name, const TensorType& given,
                     Count channels) {
  const TensorType needed{{layer.size.z, channels}, layer.data};
  if (given == needed) {
    return;
  }
  const bool grouped = layer.groups > 1;
  throw InputError(
      fmt::format("{} is {} {}, but weights of shape {}{} need {} {}", name, name_of(given.element),
                  bracketed(given.shape), bracketed(layer.weights_shape()),
                  grouped ? " in " + counted(layer.groups, "group") : "", name_of(needed.element),
                  bracketed(needed.shape)),
      fmt::format("the weights are [out, {}], x is [batch, in] and dy is [batch, out]",
                  grouped ? "in / groups" : "in"));
}

}  // namespace

SparsePass::SparsePass(SparsePassAttributes given, TensorTypes inputs)
    : OperationOf(std::move(given), std::move(inputs)) {
  if (pass() != Pass::GradInput) {
    require_operand(layer(), "x", input_types().front(), layer().inputs());
  }
  if (pass() != Pass::Forward) {
    require_operand(layer(), "dy", input_types().back(), layer().outputs());
  }
}

std::string SparsePass::attributes_text() const {
  const sparse::Options& options = attributes().common.options;
  return AttributeText()
      .add("pass", sparse::pass_names.at(index(pass())))
      .add_unless("static", layer().is_static, false)
      .add("weights", layer().weights_shape())
      .add_unless("groups", layer().groups, Count{1})
      .add("nonzeros", weights().pattern.elements())
      .add("block", layer().block)
      .add("partials", layer().partials)
      .add_unless("memory_proportion", options.memory_proportion, usual_memory_proportion)
      .add_unless("plan_rank", options.rank, Count{0})
      .text();
}

std::span<const OwnWeight> SparsePass::own_weights() const {
  return attributes().storage ? attributes().storage->tensors : std::span<const OwnWeight>{};
}

/// Before the layer is planned, its gradient counts as dense if the layer may run dense.
bool SparsePass::has_packed_result() const {
  const auto& storage = attributes().storage;
  const bool is_dense =
      storage ? storage->runs_dense : attributes().common.use_dense != UseDense::Never;
  return pass() == Pass::GradWeights && !is_dense;
}

TensorTypes SparsePass::result_types() const {
  if (pass() != Pass::GradWeights) {
    return {{{layer().size.z, pass() == Pass::Forward ? layer().outputs() : layer().inputs()},
             layer().data}};
  }
  if (attributes().storage) {
    return {attributes().storage->tensors[SparseStorage::values_tensor].type};
  }
  return {{has_packed_result() ? Shape{weights().pattern.elements()} : layer().weights_shape(),
           layer().data}};
}

Count SparsePass::flops() const {
  return element_count({2, weights().pattern.elements(), layer().size.z});
}

std::vector<Reference> SparsePass::evaluate(Arrays inputs) const {
  Reference result = pass() == Pass::GradWeights ? weight_gradient(*inputs[0], *inputs[1])
                                                 : product(*inputs[0], *inputs[values_input()]);
  // The tolerance depends on the number of terms, since half partials are rounded after each.
  const double terms =
      pass() == Pass::GradWeights
          ? static_cast<double>(layer().size.z)
          : layer().density * static_cast<double>(std::max(layer().size.x, layer().size.y));
  result.tolerance = tolerance_of_sum(layer().data, layer().partials, terms);
  return one_result(std::move(result));
}

Array SparsePass::unpacked(const Array& packed) const {
  return as_dense({layer().weights_shape(), layer().data}, elements_in(packed));
}

std::vector<double> SparsePass::elements_in(const Array& stored) const {
  std::vector<double> values(weights().pattern.elements());
  if (attributes().storage->runs_dense) {
    auto value = values.begin();
    weights().pattern.for_each_element(
        [&](Count row, Count column) { *value++ = stored.get(row * layer().size.y + column); });
  } else {
    attributes().storage->for_each_slot(
        [&](Count element, Count slot) { values[element] = stored.get(slot); });
  }
  return values;
}

Array SparsePass::as_dense(const TensorType& type, std::span<const double> values) const {
  Array dense(type);
  auto value = values.begin();
  weights().pattern.for_each_element(
      [&](Count row, Count column) { dense.set(row * type.shape[1] + column, *value++); });
  return dense;
}

Reference SparsePass::product(const Array& input, const Array& stored) const {
  const TensorType type = result_types().front();
  const Count batch = type.shape[0];
  const std::vector<double> given = elements_of(input);
  const std::vector<double> values = elements_in(stored);
  std::vector<double> sums(type.elements());
  double squares = 0;
  Count element = 0;
  weights().pattern.for_each_element([&](Count row, Count column) {
    const double weight = values[element++];
    const Count channel = layer().input_of(row, column);
    const auto [from, to] =
        pass() == Pass::Forward ? std::pair(channel, row) : std::pair(row, channel);
    for (Count i = 0; i < batch; ++i) {
      sums[i * type.shape[1] + to] += weight * given[i * input.type().shape[1] + from];
    }
    squares += std::isfinite(weight) ? weight * weight : 0;
  });
  const double gain = std::sqrt(squares / static_cast<double>(type.shape[1]));
  return {array_from(type, sums), root_mean_square(input) * gain};
}

Reference SparsePass::weight_gradient(const Array& x, const Array& dy) const {
  const sparse::Xyz size = layer().size;
  std::vector<double> sums;
  weights().pattern.for_each_element([&](Count row, Count column) {
    sums.push_back(0);
    for (Count i = 0; i < size.z; ++i) {
      sums.back() += dy.get(i * layer().outputs() + row) *
                     x.get(i * layer().inputs() + layer().input_of(row, column));
    }
  });
  const TensorType type = result_types().front();
  Reference result{
      has_packed_result() ? Array(type) : as_dense(type, sums),
      root_mean_square(x) * root_mean_square(dy) * std::sqrt(static_cast<double>(size.z))};
  if (has_packed_result()) {
    attributes().storage->for_each_slot(
        [&](Count element, Count slot) { result.values.set(slot, sums[element]); });
  }
  return result;
}

SharedOperation make_operation(const SparsePassAttributes& attributes, const TensorTypes& inputs) {
  return make_with_casts<SparsePass>(TypeRule::Floating, attributes, inputs);
}

const SparsePass* as_sparse_pass(const Operation& operation) {
  return dynamic_cast<const SparsePass*>(&without_casts(operation));
}

}  // namespace tilesim::compiler
