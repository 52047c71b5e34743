#include "models/compiler/planners/sparse/layer.hpp"

#include <cmath>
#include <numeric>

#include "models/core/errors.hpp"
#include "models/kernels/static_sparse/loops.hpp"

namespace tilesim::compiler::sparse {
namespace {

Count rounded_up(double value) {
  return static_cast<Count>(std::ceil(value));
}

Count grain_of_batch(const Layer& layer, const Choice& choice) {
  constexpr Count amp_row_bytes = 32;
  if (layer.block == 1) {
    return lanes_of(layer.data);
  }
  return choice.gradient_on_amp ? amp_row_bytes / size_of(layer.data) : 1;
}

/// PopLibs's mappings. All give a position its forward tile, except that a weight gradient whose
/// inputs move puts each cell on consecutive tiles, since it broadcasts within the cell.
std::array<Mapping, all_passes.size()> mappings_for(const Choice& choice) {
  constexpr Mapping forward{{0, 3, 1, 2}};
  constexpr Mapping grad_input{{0, 1, 3, 2}};
  constexpr Mapping buckets_move{{0, 3, 2, 1}};
  constexpr Mapping inputs_move{{0, 1, 3, 2}};
  return {forward, grad_input, choice.buckets_move ? buckets_move : inputs_move};
}

PerDimension partitions_of(const Geometry& geometry) {
  const auto [x, y, z] = geometry.partition();
  return {geometry.group_split(), x, y, z};
}

/// A pass's tile strides, with x, y and z in their forward meanings.
PerDimension tile_strides(const Geometry& geometry, Pass pass) {
  Mapping mapping = geometry.mappings.at(index(pass));
  auto& [groups, x, y, z] = mapping.ranks;
  if (pass == Pass::GradInput) {
    std::swap(x, y);
  } else if (pass == Pass::GradWeights) {
    std::swap(y, z);
  }
  return mapping.tile_strides(partitions_of(geometry));
}

}  // namespace

std::optional<Count> working_block(Count edge, ElementType data, bool is_static) {
  constexpr Count smallest = 4;
  constexpr Count longest_row_bytes = 32;
  const Count largest =
      is_static ? kernels::largest_static_block : longest_row_bytes / size_of(data);
  for (Count block = largest; block >= smallest; block /= 2) {
    if (edge % block == 0) {
      return block;
    }
  }
  return edge == 1 ? std::optional(edge) : std::nullopt;
}

RowShape expected_shape(Count rows, Count columns, double density) {
  const double occupied =
      static_cast<double>(rows) * (1 - std::pow(1 - density, static_cast<double>(columns)));
  const Count filled = std::max<Count>(rounded_up(occupied), 1);
  return {filled, ceil_div(rounded_up(static_cast<double>(rows * columns) * density), filled)};
}

Geometry::Geometry(const Layer& given, const Choice& chosen, Count worker_count)
    : layer(given),
      choice(chosen),
      workers(worker_count),
      batch_grain(grain_of_batch(layer, choice)),
      grains{layer.size.x / layer.block, layer.size.y / layer.block,
             round_up(ceil_div(layer.size.z, batch_grain), layer.batch_multiple)},
      per_tile{ceil_div(grains.x, partition().x), ceil_div(grains.y, partition().y),
               grains.z / partition().z},
      mappings(mappings_for(choice)),
      initial_distribution{1, 1, 1, partition().z} {}

Count Geometry::distributed_buckets() const {
  const PerDimension partitions = partitions_of(*this);
  Count count = 1;
  for (std::size_t i = 0; i < partitions.size(); ++i) {
    // Buckets are consecutive only if every dimension after a distributed one is taken whole.
    const Count taken = initial_distribution.at(i);
    ensure(count == 1 ? partitions.at(i) % taken == 0 : partitions.at(i) == taken,
           "an initial distribution does not take equal runs of consecutive buckets");
    count *= taken;
  }
  return count;
}

bool Geometry::offsets_fit() const {
  const Count step = meta_format(false).column_step;
  const auto fits_words = [&](Count rows, Count columns) {
    return rows - 1 <= kernels::largest_meta_word &&
           (columns - 1) * step <= kernels::largest_meta_word;
  };
  return cells() <= kernels::largest_meta_word &&
         (layer.block > 1 || per_tile.z <= kernels::largest_meta_word) &&
         fits_words(per_tile.x, per_tile.y) &&
         (!layer.has_own_gradient_meta_info() || fits_words(per_tile.y, per_tile.x));
}

bool Geometry::is_feasible() const {
  const Xyz& parts = partition();
  return grains.z % parts.z == 0 && (parts.x - 1) * per_tile.x < grains.x &&
         (parts.y - 1) * per_tile.y < grains.y && (layer.priced_only || offsets_fit()) &&
         (!choice.gradient_on_amp || (layer.block > 1 && layer.size.z % batch_grain == 0));
}

kernels::SparseMethod Geometry::method(Pass pass) const {
  using enum kernels::SparseMethod;
  const std::array of_elements{Forward, layer.shared_buckets ? Transpose : GradA, GradW};
  const std::array of_blocks{ForwardAmpBlock, TransposeAmpBlock,
                             choice.gradient_on_amp ? GradWAmpBlock : GradWBlock};
  return (layer.block == 1 ? of_elements : of_blocks).at(index(pass));
}

kernels::MetaFormat Geometry::meta_format(bool transposed) const {
  const bool blocks = layer.block > 1;
  return {.blocks = blocks,
          .gradient_tables = !transposed && layer.passes.has(Pass::GradWeights),
          .transposed = transposed,
          .workers = workers,
          .column_step = blocks ? 1 : extent().z * size_of(layer.data),
          .batch_grains = per_tile.z};
}

BucketSizes Geometry::bucket_sizes(Count exchange_bytes) const {
  const double slack = 1 + layer.oversize;
  const Count block_bytes = layer.block * layer.block * size_of(layer.data);
  const Count entries = rounded_up(static_cast<double>(grains.x * grains.y) * layer.density);
  const Count blocks =
      std::llround(static_cast<double>(ceil_div(entries, buckets_per_group())) * slack);
  // Room for two subgroups' tables, and for the rows of a whole cell.
  const auto words = [&](kernels::MetaFormat format, RowShape shape) {
    const Count extra = format.gradient_tables && !format.blocks ? 2 * (workers - 1) : 0;
    const Count of_rows = shape.rows * (2 + format.words_per_entry() * shape.entries);
    return round_up(
        2 * format.fixed_words() + extra + rounded_up(static_cast<double>(of_rows) * slack),
        std::lcm(2, exchange_bytes));
  };
  BucketSizes sizes{
      round_up(blocks, std::lcm(block_bytes, exchange_bytes) / block_bytes),
      words(meta_format(false), expected_shape(per_tile.x, per_tile.y, layer.density))};
  if (layer.has_own_gradient_meta_info()) {
    sizes.gradient_words =
        words(meta_format(true), expected_shape(per_tile.y, per_tile.x, layer.density));
  }
  return sizes;
}

Count Geometry::bucket_elements(Count blocks) const {
  const Count of_gradient = layer.passes.has(Pass::GradWeights) ? lanes_of(layer.partials) : 1;
  return round_up(blocks * layer.block * layer.block,
                  std::max(of_gradient, word_bytes / size_of(layer.data)));
}

Xyz Geometry::position_of(Count bucket) const {
  const Xyz& parts = partition();
  const Count cell = cell_of(bucket);
  return {cell / parts.y % parts.x, cell % parts.y, bucket % parts.z};
}

Count Geometry::shifted(Count bucket, Xyz offset) const {
  const Xyz position = position_of(bucket);
  Count number = group_of(bucket);
  for (const Axis axis : {&Xyz::x, &Xyz::y, &Xyz::z}) {
    const Count parts = partition().*axis;
    number = number * parts + (position.*axis + offset.*axis % parts + parts) % parts;
  }
  return number;
}

Count Geometry::tile_of(Count bucket, Pass pass) const {
  const auto [x, y, z] = position_of(bucket);
  const PerDimension indices{group_of(bucket), x, y, z};
  const PerDimension strides = tile_strides(*this, pass);
  return std::inner_product(indices.begin(), indices.end(), strides.begin(), Count{0});
}

bool Geometry::is_on_consecutive_tiles(Axis axis, Pass pass) const {
  const auto [groups, x, y, z] = tile_strides(*this, pass);
  return Xyz{x, y, z}.*axis == 1;
}

bool Geometry::uses_forward_tiles(Pass pass) const {
  return tile_strides(*this, pass) == tile_strides(*this, Pass::Forward);
}

}  // namespace tilesim::compiler::sparse
