#include <cmath>

#include <fmt/core.h>

#include "models/core/elements.hpp"
#include "models/core/limits.hpp"
#include "models/ops/keys.hpp"
#include "models/ops/sparse_layer.hpp"
#include "models/ops/table.hpp"
#include "models/pointwise/plan.hpp"
#include "models/sparse/plan.hpp"

namespace tilesim {
namespace {

using sparse::Pass;

/// One pass of a layer. Its inputs are x, dy or both, and then the layer's own tensors.
class SparsePass final : public Operation {
 public:
  SparsePass(std::shared_ptr<const SparseLayer> shared, Pass which)
      : sparse(std::move(shared)), pass(which) {}

  std::size_t dense_inputs() const { return pass == Pass::GradWeights ? 2 : 1; }
  std::span<const OwnTensor> own_tensors() const override { return sparse->tensors; }
  bool has_packed_result() const override {
    return pass == Pass::GradWeights && !sparse->runs_dense;
  }

  std::vector<TensorType> result_types() const override {
    const auto [x, y, z] = sparse->layer().size;
    if (pass == Pass::GradWeights) {
      return {sparse->tensors[SparseLayer::values_tensor].type};
    }
    return {{{z, pass == Pass::Forward ? x : y}, sparse->layer().data}};
  }

  Count flops() const override {
    return element_count({2, sparse->pattern.elements(), sparse->layer().size.z});
  }

  Reference evaluate(Arrays inputs) const override {
    const sparse::Layer& layer = sparse->layer();
    Reference result =
        pass == Pass::GradWeights ? weight_gradient(*inputs[0], *inputs[1]) : product(*inputs[0]);
    // Half partials are rounded again and again.
    const double terms =
        pass == Pass::GradWeights
            ? static_cast<double>(layer.size.z)
            : layer.density * static_cast<double>(std::max(layer.size.x, layer.size.y));
    result.tolerance = allowance_of_sum(layer.data, layer.partials, terms);
    return result;
  }

  Array unpacked(const Array& packed) const override {
    const TensorType type{{sparse->layer().size.x, sparse->layer().size.y}, sparse->layer().data};
    if (type.bytes() > Bytes(limits::value_bytes)) {
      throw InputError(fmt::format("a dense gradient of shape {} is past the limit of {}",
                                   bracketed(type.shape), counted(limits::value_bytes, "byte")),
                       "leave it out of the outputs, or run without --dump");
    }
    std::vector<double> values(sparse->pattern.elements());
    sparse->buckets.for_each_element(
        [&](Count element, Count slot) { values[element] = packed.get(slot); });
    return spread(type, values);
  }

  std::shared_ptr<const SparseLayer> sparse;
  Pass pass;

 private:
  /// A dense matrix, from a value for each of the pattern's elements.
  Array spread(const TensorType& type, std::span<const double> values) const {
    Array dense(type);
    auto value = values.begin();
    sparse->pattern.for_each_element(
        [&](Count row, Count column) { dense.set(row * type.shape[1] + column, *value++); });
    return dense;
  }

  Reference product(const Array& input) const {
    const TensorType type = result_types().front();
    const Count batch = type.shape[0];
    const std::vector<double> given = broadcast_values(input, input.type().shape);
    std::vector<double> sums(type.elements());
    double squares = 0;
    Count element = 0;
    sparse->pattern.for_each_element([&](Count row, Count column) {
      const double weight = rounded(type.element, sparse->weight(element++));
      const auto [from, to] =
          pass == Pass::Forward ? std::pair(column, row) : std::pair(row, column);
      for (Count i = 0; i < batch; ++i) {
        sums[i * type.shape[1] + to] += weight * given[i * input.type().shape[1] + from];
      }
      squares += std::isfinite(weight) ? weight * weight : 0;
    });
    Reference result{Array(type), root_mean_square(input) *
                                      std::sqrt(squares / static_cast<double>(type.shape[1]))};
    for (Count i = 0; i < type.elements(); ++i) {
      result.values.set(i, sums[i]);
    }
    return result;
  }

  Reference weight_gradient(const Array& x, const Array& dy) const {
    const sparse::Xyz size = sparse->layer().size;
    std::vector<double> sums;
    sparse->pattern.for_each_element([&](Count row, Count column) {
      sums.push_back(0);
      for (Count i = 0; i < size.z; ++i) {
        sums.back() += dy.get(i * size.x + row) * x.get(i * size.y + column);
      }
    });
    const TensorType type = result_types().front();
    Reference result{
        sparse->runs_dense ? spread(type, sums) : Array(type),
        root_mean_square(x) * root_mean_square(dy) * std::sqrt(static_cast<double>(size.z))};
    if (!sparse->runs_dense) {
      sparse->buckets.for_each_element(
          [&](Count element, Count slot) { result.values.set(slot, sums[element]); });
    }
    return result;
  }
};

std::vector<OpPart> passes_of(const Field& op) {
  const std::array<OpPart, 3> parts{{{"", {0}}, {"grad_input", {1}}, {"grad_weights", {0, 1}}}};
  const sparse::Passes passes = read_passes(op, "passes");
  const std::optional<Field> inputs = op.find("inputs");
  const bool has_dy = inputs && inputs->items().size() > 1;
  if (!has_dy && (passes.has(Pass::GradInput) || passes.has(Pass::GradWeights))) {
    inputs.value_or(op).refuse("a gradient pass needs dy", "write inputs: [x, dy]");
  }
  if (has_dy && !op.find("passes")) {
    inputs->refuse("dy is given, but no pass reads it",
                   "list passes, as in [forward, grad_input], or leave dy out");
  }
  std::vector<OpPart> listed;
  for (const Pass pass : sparse::all_passes) {
    if (passes.has(pass)) {
      listed.push_back(parts.at(index(pass)));
    }
  }
  return listed;
}

std::unique_ptr<Operation> read_sparse_pass(const Field& op, const OpContext& context) {
  const Pass gradient = context.inputs.size() > 1 ? Pass::GradWeights : Pass::GradInput;
  const Pass pass = context.part.empty() ? Pass::Forward : gradient;
  const TensorType& first = context.inputs.front().type;
  require_float_or_half(first.element);
  if (first.shape.size() != 2 || first.elements() == 0) {
    op.refuse(fmt::format("an input has shape {}", bracketed(first.shape)),
              "reshape it to [batch, channels]");
  }
  std::shared_ptr<const SparseLayer> sparse = read_sparse_layer(op, first, context);
  const auto [x, y, z] = sparse->layer().size;
  const auto require = [&, x = x, y = y](const char* name, const TensorType& given,
                                         const Shape& shape) {
    if (given != TensorType{shape, first.element}) {
      op.refuse(fmt::format("{} is {} {}, but weights of shape [{}, {}] need {} {}", name,
                            name_of(given.element), bracketed(given.shape), x, y,
                            name_of(first.element), bracketed(shape)),
                "the weights are [out, in], x is [batch, in] and dy is [batch, out]");
    }
  };
  if (pass != Pass::GradInput) {
    require("x", first, {z, y});
  }
  if (pass != Pass::Forward) {
    require("dy", context.inputs.back().type, {z, x});
  }
  return std::make_unique<SparsePass>(std::move(sparse), pass);
}

/// What a pass reports is the same whether it runs sparse or dense.
class SparsePassPlan : public UnitPlan {
 protected:
  explicit SparsePassPlan(const Member& member)
      : op(dynamic_cast<const SparsePass&>(*member.operation)) {
    estimate = op.sparse->prices.at(index(op.pass)).estimate();
    members.push_back({std::vector<WantedInput>(member.inputs.size()), {}, facts_of(*op.sparse)});
    notes = departures_of(*op.sparse);
    remedies = remedies_for(*op.sparse);
  }

  bool is_corrected() const { return op.sparse->options.model == CostModel::Corrected; }
  WantedInput& wanted(std::size_t input) { return members.front().inputs[input]; }
  std::size_t own(std::size_t tensor) const { return op.dense_inputs() + tensor; }

  const SparsePass& op;
};

class BucketPlan final : public SparsePassPlan {
 public:
  BucketPlan(const Member& member, const Machine& machine, TileSet tiles)
      : SparsePassPlan(member),
        m_plan(plan_pass(op.pass, op.sparse->buckets, op.sparse->pattern, machine, tiles)) {
    if (op.pass != Pass::GradInput) {
      wanted(0) = {.layout = m_plan.inputs.layout, .priced = is_corrected(), .padded = true};
    }
    if (op.pass != Pass::Forward) {
      wanted(op.dense_inputs() - 1) = {
          .layout = m_plan.gradients.layout, .priced = is_corrected(), .padded = true};
    }
    wanted(own(SparseLayer::values_tensor)).layout = m_plan.values;
    wanted(meta_info_input()).layout = m_plan.meta_info;
    members.front().results = {m_plan.result};
    compute_sets = m_plan.compute_sets();
    advice = [bytes = estimate.temp_bytes](const Machine&, Bytes) {
      return fmt::format(
          "plans {} temporary bytes a tile; lower its memory_proportion, its bucket_oversize or "
          "the batch",
          with_commas(bytes.count()));
    };
  }

  void lower(std::span<MemberTensors> tensors, Builder& builder) const override {
    MemberTensors& mine = tensors.front();
    const sparse::PassVariables variables{mine.inputs.front().variables,
                                          mine.inputs[op.dense_inputs() - 1].variables,
                                          mine.inputs[own(SparseLayer::values_tensor)].variables,
                                          mine.inputs[meta_info_input()].variables};
    const auto lower_pass =
        op.pass == Pass::GradWeights ? sparse::lower_weight_gradient : sparse::lower_product;
    mine.results = {{m_plan.result, op.sparse->layer().data,
                     lower_pass(m_plan, variables, builder.tensor_label(mine.name), builder)}};
  }

 private:
  std::size_t meta_info_input() const {
    return own(m_plan.reads_transposed_meta_info() ? SparseLayer::gradient_meta_info_tensor
                                                   : SparseLayer::meta_info_tensor);
  }

  sparse::PassPlan m_plan;
};

/// A dense product. The weight gradient is then multiplied by the pattern's mask.
class DensePlan final : public SparsePassPlan {
 public:
  DensePlan(const Member& member, const Machine& machine, TileSet tiles)
      : SparsePassPlan(member),
        m_product(dense_pass(*op.sparse, op.pass, machine)),
        m_plan(matmul_kind().plan(std::array{Member{m_product.get(), {}, {}}}, machine, tiles)),
        m_operands(op.pass == Pass::GradWeights
                       ? std::array<std::size_t, 2>{1, 0}
                       : std::array{std::size_t{0}, own(SparseLayer::values_tensor)}) {
    const MemberPlan& terms = m_plan->members.front();
    for (std::size_t i = 0; i < m_operands.size(); ++i) {
      wanted(m_operands.at(i)) = {
          .layout = terms.inputs[i].layout, .priced = is_corrected(), .padded = true};
    }
    members.front().results = terms.results;
    compute_sets = m_plan->compute_sets;
    advice = m_plan->advice;
    estimate = is_corrected() ? m_plan->estimate : estimate;
    if (op.pass == Pass::GradWeights) {
      const TensorType type = op.result_types().front();
      m_masking = pointwise::plan(
          {PointwiseFunction::Mul, type, {{type, terms.results.front(), true}, {type}}}, tiles);
      wanted(own(SparseLayer::meta_info_tensor)).layout = m_masking->inputs.back();
      members.front().results = {m_masking->output};
      ++compute_sets;
    }
  }

  void lower(std::span<MemberTensors> tensors, Builder& builder) const override {
    MemberTensors& mine = tensors.front();
    MemberTensors product{mine.name, {mine.inputs[m_operands[0]], mine.inputs[m_operands[1]]}};
    m_plan->lower({&product, 1}, builder);
    mine.results = product.results;
    if (m_masking) {
      const std::array operands{product.results.front(),
                                mine.inputs[own(SparseLayer::meta_info_tensor)]};
      mine.results = {pointwise::lower(*m_masking, operands, {"mask", "mask"},
                                       builder.tensor_label(mine.name), builder)};
    }
  }

 private:
  std::unique_ptr<Operation> m_product;
  std::unique_ptr<UnitPlan> m_plan;
  std::array<std::size_t, 2> m_operands;  ///< Among the pass's inputs.
  std::optional<pointwise::Plan> m_masking;
};

std::unique_ptr<UnitPlan> plan_sparse_pass(std::span<const Member> unit, const Machine& machine,
                                           TileSet tiles) {
  if (dynamic_cast<const SparsePass&>(*unit.front().operation).sparse->runs_dense) {
    return std::make_unique<DensePlan>(unit.front(), machine, tiles);
  }
  return std::make_unique<BucketPlan>(unit.front(), machine, tiles);
}

}  // namespace

OpKind sparse_fc_kind() {
  return {.name = "sparse_fc",
          .keys = {"weights", "block", "passes", "plan_passes", "partials", "memory_proportion",
                   "bucket_oversize", "shared_buckets", "use_dense", "partition",
                   "grad_weights_exchange_buckets", "plan_rank", "cost_model"},
          .input_count = {1, 2},
          .chooses_layouts = true,
          .own_tensors = {"values", "meta-info", "gradient meta-info"},
          .parts = passes_of,
          .read = read_sparse_pass,
          .plan = plan_sparse_pass};
}

}  // namespace tilesim
