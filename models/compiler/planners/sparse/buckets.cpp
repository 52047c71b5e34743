#include "models/compiler/planners/sparse/buckets.hpp"

#include <algorithm>
#include <numeric>

#include "models/core/errors.hpp"
#include "models/core/parallel.hpp"
#include "models/fabric/fabric.hpp"

namespace tilesim::compiler::sparse {
namespace {

std::vector<kernels::MetaEntry> entries_of(const CellRows& subgroup, const Pattern& pattern,
                                           const Geometry& geometry, bool transposed) {
  const Xyz& cell_size = geometry.per_tile;
  std::vector<kernels::MetaEntry> entries;
  for (const RowRun& run : subgroup.rows) {
    const Count row = run.row % geometry.grains.x % cell_size.x;
    const Count left = pattern.column_of[run.entries.begin] / cell_size.y * cell_size.y;
    for (Count i = run.entries.begin; i < run.entries.end; ++i) {
      const Count column = pattern.column_of[i] - left;
      entries.push_back(
          {transposed ? column : row, transposed ? row : column, std::ssize(entries)});
    }
  }
  if (transposed && std::ssize(entries) - 1 > kernels::largest_meta_word) {
    throw InputError("a bucket has more entries than the input gradient's 16-bit offsets can reach",
                     "set shared_buckets: true, or use more tiles")
        .as_capacity_error();
  }
  if (transposed) {
    std::ranges::sort(entries);
  }
  return entries;
}

}  // namespace

Buckets fill_buckets(const Pattern& pattern, const Geometry& geometry, const Machine& machine) {
  constexpr Count growth_divisor = 8;
  const Count port_bytes = fabric::make_fabric(machine)->port_width().count();
  const Count word_unit = std::lcm(2, port_bytes);
  const BucketSizes planned = geometry.bucket_sizes(port_bytes);
  BucketSizes sizes = planned;
  sizes.blocks = std::max(
      sizes.blocks, ceil_div(pattern.entries_of_fullest_group(), geometry.buckets_per_group()));
  // Every value now has a slot, so a failure can only mean that the meta-info is too small.
  std::optional<std::vector<Bucket>> contents;
  while (!(contents = partition(pattern, geometry, sizes))) {
    sizes.words = round_up(sizes.words + ceil_div(sizes.words, growth_divisor), word_unit);
  }
  Buckets buckets{geometry, planned, sizes, std::move(*contents), {}};
  buckets.overflow = overflow_of(buckets.contents, geometry);
  if (geometry.layer.has_own_gradient_meta_info() && !geometry.layer.priced_only) {
    for (const kernels::MetaWords& words : encode(buckets, pattern, true)) {
      buckets.stored.gradient_words =
          std::max(buckets.stored.gradient_words, round_up(std::ssize(words), word_unit));
    }
  }
  return buckets;
}

std::vector<kernels::MetaWords> encode(const Buckets& buckets, const Pattern& pattern,
                                       bool transposed) {
  const kernels::MetaFormat format = buckets.geometry.meta_format(transposed);
  std::vector<kernels::MetaWords> encoded(buckets.contents.size());
  for_each_in_parallel(std::ssize(encoded), [&](Count bucket) {
    for (const CellRows& subgroup : buckets.contents[bucket]) {
      kernels::append_subgroup(encoded[bucket], format, subgroup.cell,
                               entries_of(subgroup, pattern, buckets.geometry, transposed));
    }
    encoded[bucket].push_back(0);
  });
  return encoded;
}

Array meta_info_array(std::span<const kernels::MetaWords> buckets, Count words) {
  Array array({{std::ssize(buckets), words}, meta_info_type});
  for (Count i = 0; i < std::ssize(buckets); ++i) {
    ensure(std::ssize(buckets[i]) <= words, "meta-info overruns its bucket");
    std::ranges::copy(std::as_bytes(std::span(buckets[i])),
                      &array.bytes()[i * words * sizeof(kernels::MetaWord)]);
  }
  return array;
}

}  // namespace tilesim::compiler::sparse
