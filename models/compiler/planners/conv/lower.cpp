#include "models/compiler/planners/conv/plan.hpp"

namespace tilesim::compiler::conv {
namespace {

using Variables = std::vector<VariableId>;

/// Writes the rounds of a layer: each gathers its operands, runs the kernel and sums the partials.
class RoundWriter {
 public:
  RoundWriter(const Plan& plan, const Tensor& image, std::span<const VariableId> weights,
              Builder& builder)
      : m_plan(plan),
        m_choice(plan.tiling.choice()),
        m_image(image.variables),
        m_weights(weights),
        m_is_gathered(!are_equal(image.layout, plan.halos)),
        m_builder(builder) {}

  /// Writes one round. Its sums are added to `sums`, or appended to them if they are new outputs.
  /// New ones are allocated in `storage`.
  void add(Count round, StorageId storage, Variables& sums) {
    const partial_sums::Plan summing = m_plan.summing(round);
    const Variables partials =
        multiply(round, summing.is_idle() ? std::optional(storage) : std::nullopt);
    if (summing.is_idle()) {
      sums.insert(sums.end(), partials.begin(), partials.end());
      return;
    }
    const Variables own =
        summing.updates ? sums : m_builder.add_variables(m_plan.sums, summing.output, storage);
    partial_sums::lower(summing, partials, m_plan.sum_slices, own, m_builder);
    if (!summing.updates) {
      sums.insert(sums.end(), own.begin(), own.end());
    }
  }

 private:
  /// Gathers a round's operands. Returns the image's and the weights' variable on each tile.
  std::array<Variables, 2> gather(Count round) {
    const Count tiles = m_builder.machine().tiles;
    Gatherer gatherer(m_builder);
    const auto gathered = [&](std::span<const Slice> slices, std::span<const VariableId> all,
                              Count part, std::string_view role) {
      return slices.empty() ? Variables(tiles)
                            : gatherer.add(slices, all.subspan(part * slices.back().buffers.end),
                                           role, m_plan.layer.type);
    };
    std::array operands{m_is_gathered ? by_tile(m_plan.image_slices, m_image, tiles)
                                      : gathered(m_plan.image_slices, m_image,
                                                 round % m_choice.serial_inputs, "image"),
                        gathered(m_plan.weight_slices, m_weights, round, "weights")};
    std::move(gatherer).emit(phase::exchange);
    return operands;
  }

  /// Runs the kernel, and returns its partials. They are a temporary, unless a `storage` is given.
  Variables multiply(Count round, std::optional<StorageId> storage) {
    const Tiling& tiling = m_plan.tiling;
    const Layer& layer = m_plan.layer;
    const auto [image, weights] = gather(round);
    const StorageId place = storage ? *storage : m_builder.temporary_storage("partials");
    Variables partials;
    kernels::WindowTask task{layer.function, m_choice.kernel, tiling.layer().slides, {}};
    if (m_choice.form.merged_groups > 1) {
      task.diagonal_block = std::array{layer.inputs, layer.outputs};
    }
    std::vector<Launch> launches;
    for (Count i = 0; i < m_choice.tiles(); ++i) {
      task.brick = tiling.brick_of(i);
      task.image = image[index(tiling.tile(i))];
      task.weights = weights[index(tiling.tile(i))];
      task.result = m_builder.add_variable(tiling.tile(i), m_choice.kernel.product.partials,
                                           tiling.partials_of(i), place);
      partials.push_back(task.result);
      launches.push_back({tiling.tile(i), kernels::make_vertex(task)});
    }
    m_builder.compute(layer.has_weights() ? phase::multiply : phase::pool, std::move(launches));
    return partials;
  }

  const Plan& m_plan;
  const Choice& m_choice;
  std::span<const VariableId> m_image;
  std::span<const VariableId> m_weights;
  bool m_is_gathered;
  Builder& m_builder;
};

}  // namespace

Tensor lower(const Plan& plan, const Tensor& image, std::span<const VariableId> weights,
             StorageId result, Builder& builder) {
  const StorageId storage = plan.has_last_cast() ? builder.temporary_storage("sums") : result;
  RoundWriter writer(plan, image, weights, builder);
  Variables sums;
  for (Count round = 0; round < plan.tiling.choice().rounds(); ++round) {
    writer.add(round, storage, sums);
  }
  if (plan.has_last_cast()) {
    Variables narrow = builder.add_variables(plan.sums, plan.layer.result_type(), result);
    partial_sums::lower_cast(sums, narrow, builder);
    sums = std::move(narrow);
  }
  return {plan.result, plan.layer.result_type(), std::move(sums)};
}

}  // namespace tilesim::compiler::conv
