#include "models/compiler/ops/sparse_layer.hpp"

#include "models/compiler/ops/matmul.hpp"
#include "models/compiler/ops/sparse_keys.hpp"
#include "models/compiler/ops/sparse_weights.hpp"
#include "models/compiler/planners/sparse/corrected_cost.hpp"
#include "models/core/elements.hpp"

namespace tilesim {
namespace {

using sparse::Pass;

/// The vendor's plan does not depend on the pattern, so layers that differ only in that share one.
sparse::Geometry geometry_for(const sparse::Layer& layer, const sparse::Options& options,
                              const sparse::PassPricer& pricer, const OpContext& context) {
  const auto planned = [&] {
    const Machine& machine = context.machine;
    const sparse::Layer padded = padded_to_fit(layer, options, machine);
    return sparse::Geometry(padded, choose(padded, options, machine, pricer), machine.tile.workers);
  };
  if (options.model == CostModel::Corrected) {
    return planned();
  }
  auto& plans =
      context.memo.of<std::map<std::pair<sparse::Layer, sparse::Options>, sparse::Geometry>>();
  if (!plans.contains({layer, options})) {
    plans.try_emplace({layer, options}, planned());
  }
  return plans.at({layer, options});
}

/// A layer that may run dense is not refused for what only buckets lack.
sparse::Geometry geometry_for(sparse::Layer layer, const sparse::Options& options,
                              const sparse::PassPricer& pricer, UseDense use_dense,
                              const OpContext& context) {
  try {
    return geometry_for(layer, options, pricer, context);
  } catch (const InputError& error) {
    if (!error.is_misfit()) {
      throw error.as_lacking_plan();
    }
    if (use_dense == UseDense::Never) {
      throw;
    }
  }
  layer.priced_only = true;
  return geometry_for(layer, options, pricer, context);
}

void decide_on_dense(SparseLayer& sparse, UseDense use_dense, const Machine& machine) {
  if (use_dense == UseDense::Never) {
    return;
  }
  Cycles sparse_estimate;
  for (const Pass pass : sparse::all_passes) {
    if (sparse.options.planned.has(pass)) {
      sparse.dense_estimate += estimate_matmul(*dense_pass(sparse, pass, machine), machine);
      sparse_estimate += sparse.prices.at(index(pass)).total();
    }
  }
  sparse.runs_dense = use_dense == UseDense::Always || sparse.layer().priced_only ||
                      sparse.dense_estimate < sparse_estimate;
}

/// The layer outlives the functions, since the ops that own it outlive the workload's sources.
std::vector<OwnTensor> dense_tensors(const SparseLayer& sparse, bool has_gradient) {
  const TensorType type{{sparse.layer().size.x, sparse.layer().size.y}, sparse.layer().data};
  const auto filled = [&sparse, type](bool with_ones) {
    Array array(type);
    Count element = 0;
    sparse.pattern.for_each_element([&](Count row, Count column) {
      array.set(row * type.shape[1] + column, with_ones ? 1 : sparse.weight(element++));
    });
    return array;
  };
  return {{type, std::bind_front(filled, false)},
          has_gradient ? OwnTensor{type, std::bind_front(filled, true)} : OwnTensor{},
          {}};
}

std::vector<OwnTensor> bucket_tensors(const SparseLayer& sparse) {
  const sparse::Buckets& buckets = sparse.buckets;
  const Count count = buckets.geometry.buckets();
  const TensorType type{{count, buckets.elements()}, sparse.layer().data};
  const auto values = [&sparse, type] {
    Array array(type);
    sparse.buckets.for_each_element(
        [&](Count element, Count slot) { array.set(slot, sparse.weight(element)); });
    return array;
  };
  const auto meta_info = [&](bool transposed, Count words) {
    const auto encoded = [&sparse, transposed, words] {
      return sparse::meta_info_array(encode(sparse.buckets, sparse.pattern, transposed), words);
    };
    return words > 0 ? OwnTensor{{{count, words}, sparse::meta_info_type}, encoded} : OwnTensor{};
  };
  return {{type, values},
          meta_info(false, buckets.stored.words),
          meta_info(true, buckets.stored.gradient_words)};
}

std::shared_ptr<const SparseLayer> new_layer(const Field& op, const TensorType& dense,
                                             const OpContext& context) {
  const sparse::Options options = read_sparse_options(op);
  SparseWeights weights = read_sparse_weights(op, dense.element, context);
  const sparse::Layer layer = layer_of(op, weights, dense, options);

  const UseDense use_dense = read_use_dense(op);
  const Machine& machine = context.machine;
  const sparse::PassPricer pricer = options.model == CostModel::Corrected
                                        ? sparse::corrected_pricer(weights.pattern, machine)
                                        : sparse::vendor_pricer(machine);
  const sparse::Geometry geometry = geometry_for(layer, options, pricer, use_dense, context);
  decltype(SparseLayer::prices) prices;
  for (const Pass pass : sparse::all_passes) {
    prices.at(index(pass)) = layer.passes.has(pass) ? pricer(geometry, pass) : sparse::PassPrice{};
  }
  sparse::Buckets buckets = fill_buckets(weights.pattern, geometry, machine);
  auto sparse = std::make_shared<SparseLayer>(SparseLayer{
      std::move(weights.pattern), std::move(weights.value), options, std::move(buckets), prices});
  decide_on_dense(*sparse, use_dense, machine);
  sparse->tensors = sparse->runs_dense
                        ? dense_tensors(*sparse, read_passes(op, "passes").has(Pass::GradWeights))
                        : bucket_tensors(*sparse);
  return sparse;
}

}  // namespace

std::shared_ptr<const SparseLayer> read_sparse_layer(const Field& op, const TensorType& dense,
                                                     const OpContext& context) {
  using Key = std::tuple<std::string, Count, ElementType>;
  auto& layers = context.memo.of<std::map<Key, std::shared_ptr<const SparseLayer>>>();
  std::shared_ptr<const SparseLayer>& layer =
      layers[{context.keys, dense.shape.front(), dense.element}];
  if (!layer) {
    layer = new_layer(op, dense, context);
  }
  return layer;
}

std::unique_ptr<Operation> dense_pass(const SparseLayer& sparse, Pass pass,
                                      const Machine& machine) {
  const sparse::Layer& layer = sparse.layer();
  const auto [x, y, z] = layer.size;
  const std::array<MatmulShapes::Operand, 3> left{{{{z, y}}, {{z, x}}, {{z, x}, true}}};
  const std::array<MatmulShapes::Operand, 3> right{{{{x, y}, true}, {{x, y}}, {{z, y}}}};
  return make_matmul({left.at(index(pass)), right.at(index(pass))}, layer.data, layer.partials,
                     {sparse.options.memory_proportion}, machine);
}

}  // namespace tilesim
