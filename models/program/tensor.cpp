#include "models/program/tensor.hpp"

#include "models/core/errors.hpp"

namespace tilesim {
namespace {

/// Visits each part of a tensor with its tile, where it lies there, and where it lies row-major.
template <class Visit>
void for_each_part(const Tensor& tensor, const Visit& visit) {
  const Layout& layout = *tensor.layout;
  for_each_overlap(row_major(layout.shape), layout, [&](const Overlap& overlap) {
    const Copy copy = copy_of(overlap, {}, tensor.variables[overlap.to_buffer]);
    visit(layout.buffers[overlap.to_buffer].tile, copy.to, copy.from);
  });
}

}  // namespace

void for_each_buffer(const Tensor& tensor,
                     const std::function<void(TileId, const Region&)>& visit) {
  for (std::size_t i = 0; i < tensor.variables.size(); ++i) {
    if (const auto [tile, elements] = tensor.layout->buffers[i]; elements > 0) {
      visit(tile, {tensor.variables[i], 0, elements});
    }
  }
}

Copy copy_of(const Overlap& overlap, VariableId from, VariableId to) {
  PerAxis<Loop> from_loops;
  PerAxis<Loop> to_loops;
  for (const PairedLoop& loop : overlap.loops) {
    from_loops.push_back({loop.count, loop.from_stride});
    to_loops.push_back({loop.count, loop.to_stride});
  }
  return {
      Region::strided(from, overlap.from_offset, std::span(from_loops.data(), from_loops.size())),
      Region::strided(to, overlap.to_offset, std::span(to_loops.data(), to_loops.size()))};
}

void scatter(std::span<const std::byte> values, const Tensor& tensor, const Memories& memory_of) {
  ensure(Bytes(std::ssize(values)) == tensor.payload(), "values do not fill their tensor");
  for_each_buffer(tensor, [&](TileId tile, const Region& whole) {
    std::ranges::fill(memory_of(tile)[whole.variable].bytes(0, whole.run), std::byte{0});
  });
  const Count size = size_of(tensor.type);
  std::vector<std::byte> data;
  for_each_part(tensor, [&](TileId tile, const Region& held, const Region& source) {
    data.clear();
    source.for_each_run([&](Count start) {
      const auto run = values.subspan(start * size, source.run * size);
      data.insert(data.end(), run.begin(), run.end());
    });
    memory_of(tile).write(held, data);
  });
}

void gather(const Tensor& tensor, const Memories& memory_of, std::span<std::byte> values) {
  ensure(Bytes(std::ssize(values)) == tensor.payload(), "a tensor does not fill its values");
  const Count size = size_of(tensor.type);
  std::vector<std::byte> data;
  for_each_part(tensor, [&](TileId tile, const Region& held, const Region& target) {
    data.clear();
    memory_of(tile).read(held, data);
    auto next = data.begin();
    target.for_each_run([&](Count start) {
      next = std::ranges::copy_n(next, target.run * size, &values[start * size]).in;
    });
  });
}

}  // namespace tilesim
