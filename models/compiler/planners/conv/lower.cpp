#include "models/compiler/planners/conv/plan.hpp"

namespace tilesim::compiler::conv {

Tensor lower(const Plan& plan, const Tensor& image, std::span<const VariableId> weights,
             StorageId result, Builder& builder) {
  const Tiling& tiling = plan.tiling;
  const Layer& layer = tiling.layer();
  const kernels::WindowKernel& kernel = tiling.choice().kernel;

  Gatherer gatherer(builder);
  const auto gathered = [&](std::span<const Slice> slices, std::span<const VariableId> stretches,
                            std::string_view role) {
    return slices.empty() ? std::vector<VariableId>(builder.machine().tiles)
                          : gatherer.add(slices, stretches, role);
  };
  const std::vector<VariableId> image_by_tile =
      *image.layout == *plan.halos
          ? gathered(plan.image_slices, image.variables, "image")
          : by_tile(plan.image_slices, image.variables, builder.machine().tiles);
  const std::vector<VariableId> weights_by_tile = gathered(plan.weight_slices, weights, "weights");
  std::move(gatherer).emit(phase::exchange);

  const Tensor partials =
      builder.add_tensor(plan.partials, kernel.product.partials,
                         plan.summing.is_idle() ? result : builder.temporary_storage("partials"));
  std::vector<Launch> launches;
  for (Count i = 0; i < tiling.choice().tiles(); ++i) {
    const kernels::WindowTask task{layer.function,
                                   kernel,
                                   layer.slides,
                                   tiling.brick_of(i),
                                   image_by_tile[index(tiling.tile(i))],
                                   weights_by_tile[index(tiling.tile(i))],
                                   partials.variables[i]};
    launches.push_back({tiling.tile(i), kernels::make_vertex(task)});
  }
  builder.compute(layer.has_weights() ? phase::multiply : phase::pool, std::move(launches));
  if (plan.summing.is_idle()) {
    return {plan.result, layer.type, partials.variables};
  }
  const Tensor sums = builder.add_tensor(plan.sums, layer.type, result);
  partial_sums::lower(plan.summing, partials, plan.sum_slices, sums, builder);
  return {plan.result, layer.type, sums.variables};
}

}  // namespace tilesim::compiler::conv
