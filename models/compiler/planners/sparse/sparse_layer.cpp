#include "models/compiler/planners/sparse/sparse_layer.hpp"

#include "models/compiler/planners/sparse/corrected_cost.hpp"
#include "models/compiler/planners/sparse/dense_layouts.hpp"
#include "models/core/elements.hpp"

namespace tilesim::compiler {
namespace {

using sparse::Pass;

sparse::Geometry geometry_for(const sparse::Layer& layer, const sparse::Options& options,
                              const sparse::PassPricer& pricer, const Machine& machine,
                              SparsePlanCache& plans) {
  const auto planned = [&] {
    const sparse::Layer padded = padded_to_fit(layer, options, machine);
    return sparse::Geometry(padded, choose(padded, options, machine, pricer), machine.tile.workers);
  };
  if (options.model == CostModel::Corrected) {
    return planned();
  }
  if (!plans.contains({layer, options})) {
    plans.try_emplace({layer, options}, planned());
  }
  return plans.at({layer, options});
}

/// A layer that may run dense is still planned, for its price, if its buckets cannot be built.
sparse::Geometry geometry_for(sparse::Layer layer, const sparse::Options& options,
                              const sparse::PassPricer& pricer, UseDense use_dense,
                              const Machine& machine, SparsePlanCache& plans) {
  try {
    return geometry_for(layer, options, pricer, machine, plans);
  } catch (const InputError& error) {
    if (!error.is_capacity_error()) {
      throw error.as_lacking_plan();
    }
    if (use_dense == UseDense::Never) {
      throw;
    }
  }
  layer.priced_only = true;
  return geometry_for(layer, options, pricer, machine, plans);
}

void decide_on_dense(SparseLayer& sparse, UseDense use_dense, const Machine& machine) {
  if (use_dense == UseDense::Never) {
    return;
  }
  Cycles sparse_estimate;
  for (const Pass pass : sparse::all_passes) {
    if (sparse.options.planned.has(pass)) {
      const SharedOperation product = dense_pass(sparse, pass);
      sparse.dense_estimate +=
          best_dense_plan(*product, {machine, machine.all_tiles()}).estimate.cycles.total();
      sparse_estimate += sparse.prices.at(index(pass)).total();
    }
  }
  sparse.runs_dense = use_dense == UseDense::Always || sparse.layer().priced_only ||
                      sparse.dense_estimate < sparse_estimate;
}

/// The functions refer to the layer, which the workload's ops keep alive.
std::vector<OwnWeight> dense_tensors(const SparseLayer& sparse, bool has_gradient) {
  const TensorType type{sparse.layer().weights_shape(), sparse.layer().data};
  const auto filled = [&sparse, type](bool with_ones) {
    Array array(type);
    Count element = 0;
    sparse.pattern.for_each_element([&](Count row, Count column) {
      array.set(row * type.shape[1] + column, with_ones ? 1 : sparse.weights->value(element++));
    });
    return array;
  };
  return {{type, std::bind_front(filled, false)},
          has_gradient ? OwnWeight{type, std::bind_front(filled, true)} : OwnWeight{},
          {}};
}

std::vector<OwnWeight> bucket_tensors(const SparseLayer& sparse) {
  const sparse::Buckets& buckets = sparse.buckets;
  const Count count = buckets.geometry.buckets();
  const TensorType type{{count, buckets.elements()}, sparse.layer().data};
  const auto values = [&sparse, type] {
    Array array(type);
    sparse.buckets.for_each_element(
        [&](Count element, Count slot) { array.set(slot, sparse.weights->value(element)); });
    return array;
  };
  const auto meta_info = [&](bool transposed, Count words) {
    const auto encoded = [&sparse, transposed, words] {
      return sparse::meta_info_array(encode(sparse.buckets, sparse.pattern, transposed), words);
    };
    return words > 0 ? OwnWeight{{{count, words}, sparse::meta_info_type}, encoded} : OwnWeight{};
  };
  return {{type, values},
          meta_info(false, buckets.stored.words),
          meta_info(true, buckets.stored.gradient_words)};
}

}  // namespace

std::shared_ptr<const SparseLayer> plan_sparse_layer(const SparseLayerAttributes& attributes,
                                                     const Machine& machine,
                                                     SparsePlanCache& cache) {
  const auto& [weights, layer, options, passes, use_dense, has_plan_passes] = attributes;
  const sparse::PassPricer pricer = options.model == CostModel::Corrected
                                        ? sparse::corrected_pricer(weights->pattern, machine)
                                        : sparse::vendor_pricer(machine);
  const sparse::Geometry geometry = geometry_for(layer, options, pricer, use_dense, machine, cache);
  auto sparse =
      std::make_shared<SparseLayer>(attributes, fill_buckets(weights->pattern, geometry, machine));
  for (const Pass pass : sparse::all_passes) {
    sparse->prices.at(index(pass)) =
        layer.passes.has(pass) ? pricer(geometry, pass) : sparse::PassPrice{};
  }
  decide_on_dense(*sparse, use_dense, machine);
  sparse->tensors = sparse->runs_dense ? dense_tensors(*sparse, passes.has(Pass::GradWeights))
                                       : bucket_tensors(*sparse);
  return sparse;
}

SharedOperation dense_pass(const SparseLayer& sparse, Pass pass) {
  const sparse::Layer& layer = sparse.layer();
  const TensorType x{sparse::batched_shape(layer.groups, layer.size.z, layer.size.y), layer.data};
  const TensorType dy{sparse::batched_shape(layer.groups, layer.size.z, layer.size.x), layer.data};
  const TensorType weights{sparse::batched_shape(layer.groups, layer.size.x, layer.size.y),
                           layer.data};
  const std::array<TensorTypes, 3> operands{{{x, weights}, {dy, weights}, {dy, x}}};
  const MatmulAttributes attributes{
      .transpose_a = pass == Pass::GradWeights,
      .transpose_b = pass == Pass::Forward,
      .partials = layer.partials,
      .search = {.memory_proportion = sparse.options.memory_proportion,
                 .cost_model = sparse.options.model,
                 .kernels = sparse.options.dense_kernels}};
  return make_operation(attributes, operands.at(index(pass)));
}

PlanCandidate best_dense_plan(const Operation& product, const PlanTarget& target) {
  return plan_matmul(std::array{PlanRequest{&product, {}, {}}}, target).front();
}

}  // namespace tilesim::compiler
