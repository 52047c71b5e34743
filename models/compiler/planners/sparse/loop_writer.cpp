#include "models/compiler/planners/sparse/loop_writer.hpp"

#include <fmt/core.h>

#include "models/compiler/builder/router.hpp"
#include "models/compiler/planners/sparse/cost.hpp"

namespace tilesim::compiler::sparse {
namespace {

kernels::BucketJob job_of(const PassPlan& plan, const TileParameters& tile) {
  const Geometry& geometry = plan.geometry();
  const Layer& layer = geometry.layer;
  const bool transposed = plan.reads_transposed_meta_info();
  const ElementType partials = layer.executed_partials();
  return {.kernel = {geometry.method(plan.pass), layer.data, partials, layer.block,
                     kernels::SparseKernel::units_for(partials, tile)},
          .format = geometry.meta_format(transposed),
          .batch = geometry.extent().z,
          .bucket_values = plan.buckets->elements(),
          .bucket_words = plan.meta_info->shape.back(),
          .rows = geometry.extent().x,
          .columns = geometry.extent().y,
          .meta_info = std::make_shared<std::vector<kernels::MetaWords>>(
              encode(*plan.buckets, *plan.pattern, transposed)),
          .visit = {}};
}

}  // namespace

LoopWriter::LoopWriter(const PassPlan& plan, Builder& builder)
    : m_plan(plan),
      m_geometry(plan.geometry()),
      m_builder(builder),
      m_job(job_of(plan, builder.machine().tile)) {}

PerBucket LoopWriter::add_variables(ElementType type, Count elements, StorageId storage) {
  PerBucket variables;
  for (Count bucket = 0; bucket < m_geometry.buckets(); ++bucket) {
    variables.push_back(m_builder.add_variable(m_plan.tile_of(bucket), type, elements, storage));
  }
  return variables;
}

PerBucket LoopWriter::like(const PerBucket& others, std::string_view role) {
  const Variable model = m_builder[others.front()];
  return add_variables(model.type, model.elements,
                       m_builder.temporary_storage(role, Purpose::ExchangeBuffer));
}

PerBucket LoopWriter::from_tiles(std::span<const VariableId> by_tile) const {
  PerBucket variables;
  for (Count bucket = 0; bucket < m_geometry.buckets(); ++bucket) {
    variables.push_back(by_tile[index(m_plan.tile_of(bucket))]);
  }
  return variables;
}

PerBucket LoopWriter::on_pass_tiles(std::span<const VariableId> stored, std::string_view role) {
  PerBucket sources(stored.begin(), stored.end());
  if (m_geometry.uses_forward_tiles(m_plan.pass)) {
    return sources;
  }
  PerBucket targets = like(sources, role);
  std::vector<Copy> copies;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const Count elements = m_builder[sources[i]].elements;
    copies.push_back({{sources[i], 0, elements}, {targets[i], 0, elements}});
  }
  Router router(m_builder, Activity::Rearranging);
  router.add_wave(std::move(copies));
  std::move(router).emit(phase::exchange, phase::exchange);
  return targets;
}

void LoopWriter::compute(const std::string& phase, Activity activity, kernels::BucketJob job,
                         const Operands& operands) {
  const auto shared = std::make_shared<const kernels::BucketJob>(std::move(job));
  std::vector<Launch> launches;
  for (Count i = 0; i < m_geometry.buckets(); ++i) {
    const kernels::BucketTask task{shared,
                                   i,
                                   operands.meta_info[i],
                                   operands.values[i],
                                   operands.by_row[i],
                                   operands.by_column[i]};
    launches.push_back({m_plan.tile_of(i), kernels::make_vertex(task)});
  }
  m_builder.compute(phase, std::move(launches), activity);
}

void LoopWriter::call(const std::string& name, const std::function<void()>& body,
                      std::optional<Count> iteration) {
  if (!m_functions.contains(name)) {
    m_functions.emplace(name, m_builder.define(body));
  }
  m_builder.call(m_functions.at(name), iteration);
}

void LoopWriter::shift(const std::string& phase, const std::string& name,
                       PropagationBuffers& buffers, LoopStep step, Count direction) {
  const Count from = std::exchange(buffers.current, buffers.current == 1 ? 2 : 1);
  std::vector<PerBucket>& targets = buffers.copies.at(buffers.current);
  for (std::size_t item = targets.size(); item < buffers.copies.front().size(); ++item) {
    targets.push_back(like(buffers.copies.front()[item], name + " in flight"));
  }
  test(kernels::LoopTest::Toggle);
  test(kernels::LoopTest::Toggle);
  call(fmt::format("{} {} {} {}", phase, name, index(step), from), [&] {
    const Axis axis = std::array{&Xyz::x, &Xyz::y, &Xyz::z}.at(index(step));
    Xyz offset{0, 0, 0};
    offset.*axis = direction;
    std::vector<Copy> copies;
    for (Count bucket = 0; bucket < m_geometry.buckets(); ++bucket) {
      const Count next = m_geometry.shifted(bucket, offset);
      for (std::size_t item = 0; item < targets.size(); ++item) {
        const VariableId source = buffers.copies.at(from)[item][bucket];
        const Count elements = m_builder[source].elements;
        copies.push_back({{source, 0, elements}, {targets[item][next], 0, elements}});
      }
    }
    Router router(m_builder,
                  phase == phase::propagation ? Activity::Propagation : Activity::Exchange);
    router.add_wave(std::move(copies));
    std::move(router).emit(phase, phase);
  });
}

void LoopWriter::test_entry() {
  if (m_geometry.partition().x * m_geometry.partition().y > 1) {
    test(kernels::LoopTest::Toggle);
  }
}

void LoopWriter::test_bitmap() {
  test(kernels::LoopTest::Bitmap);
}

/// One tile holds the loop counters and the overflow info. It evaluates each test, and broadcasts
/// the outcome to the other tiles.
void LoopWriter::test(kernels::LoopTest kind) {
  call(kind == kernels::LoopTest::Toggle ? "toggle" : "bitmap", [&] {
    constexpr Count extent_words = 3;
    const TileSet tiles = m_plan.tiles;
    const TileId control_tile = tiles.at(std::min(m_geometry.buckets(), tiles.size - 1));
    const StorageId storage = m_builder.temporary_storage("loop state");
    const Count words = extent_words + ceil_div(m_geometry.partition().x, 2);
    const kernels::LoopTestTask task{
        m_builder.add_variable(control_tile, meta_info_type, words,
                               m_builder.constant_storage("loop state", 1)),
        m_builder.add_variable(control_tile, ElementType::Unsigned, 1, storage), kind};
    std::vector<Launch> launches;
    launches.push_back({control_tile, kernels::make_vertex(task)});
    m_builder.compute(phase::propagation, std::move(launches), Activity::Sync);

    std::vector<Copy> copies;
    for (Count i = 0; i < tiles.size; ++i) {
      if (tiles.at(i) != control_tile) {
        copies.push_back(
            {{task.flag, 0, 1},
             {m_builder.add_variable(tiles.at(i), ElementType::Unsigned, 1, storage), 0, 1}});
      }
    }
    Router router(m_builder, Activity::Sync);
    router.add_wave(std::move(copies));
    std::move(router).emit(phase::propagation, phase::propagation);
  });
}

}  // namespace tilesim::compiler::sparse
