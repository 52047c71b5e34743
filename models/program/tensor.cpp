#include "models/program/tensor.hpp"

#include <array>
#include <bit>
#include <ranges>

#include "models/core/errors.hpp"
#include "models/core/parallel.hpp"

namespace tilesim {
namespace {

/// Copies the elements of a nest of loops, whose strides count elements of `size` bytes.
template <Count size>
void copy_nest(const std::byte* from, std::byte* to, std::span<const PairedLoop> loops) {
  const auto [count, from_stride, to_stride] = loops.empty() ? PairedLoop{1} : loops.front();
  if (loops.size() == 1 && from_stride == 1 && to_stride == 1) {
    std::copy_n(from, count * size, to);
    return;
  }
  for (Count turn = 0; turn < count; ++turn) {
    const std::byte* source = from + turn * from_stride * size;
    std::byte* target = to + turn * to_stride * size;
    if (loops.size() > 1) {
      copy_nest<size>(source, target, loops.subspan(1));
    } else {
      std::copy_n(source, size, target);
    }
  }
}

/// Copies what two layouts share. `from_buffer` and `to_buffer` give each buffer's first byte.
template <class From, class To>
void copy_shared(const Layout& from, const Layout& to, ElementType type, const From& from_buffer,
                 const To& to_buffer) {
  constexpr Count parts_worth_a_thread = 16;
  std::vector<Overlap> parts;
  Overlaps(from, to).for_each([&](const Overlap& overlap) { parts.push_back(overlap); });
  const Count size = size_of(type);
  constexpr std::array by_size{copy_nest<1>, copy_nest<2>, copy_nest<4>, copy_nest<8>};
  const auto copy = by_size.at(std::countr_zero(static_cast<unsigned>(size)));
  const auto copy_part = [&](Count i) {
    const Overlap& part = parts[i];
    copy(from_buffer(part.from_buffer) + part.from_offset * size,
         to_buffer(part.to_buffer) + part.to_offset * size, {part.loops.data(), part.loops.size()});
  };
  for_each_in_parallel(std::ssize(parts), copy_part, parts_worth_a_thread);
}

/// The bytes of each buffer that holds a piece.
std::vector<std::span<std::byte>> buffers_of(const Tensor& tensor, const Memories& memory_of) {
  const std::vector<Count> used = used_elements(*tensor.layout);
  std::vector<std::span<std::byte>> buffers(used.size());
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (const auto [tile, elements] = tensor.layout->buffers[i]; used[i] > 0) {
      buffers[i] = memory_of(tile)[tensor.variables[i]].bytes(0, elements);
    }
  }
  return buffers;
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
  Copy copy{{from, overlap.from_offset, 1}, {to, overlap.to_offset, 1}};
  for (const PairedLoop& loop : std::views::reverse(overlap.loops)) {
    copy.from.repeat({loop.count, loop.from_stride});
    copy.to.repeat({loop.count, loop.to_stride});
  }
  return copy;
}

void scatter(std::span<const std::byte> values, const Tensor& tensor, const Memories& memory_of) {
  ensure(Bytes(std::ssize(values)) == tensor.payload(), "values do not fill their tensor");
  for_each_buffer(tensor, [&](TileId tile, const Region& whole) {
    std::ranges::fill(memory_of(tile)[whole.variable].bytes(0, whole.run), std::byte{0});
  });
  const auto buffers = buffers_of(tensor, memory_of);
  copy_shared(
      row_major(tensor.layout->shape), *tensor.layout, tensor.type,
      [&](Count) { return values.data(); }, [&](Count buffer) { return buffers[buffer].data(); });
}

void gather(const Tensor& tensor, const Memories& memory_of, std::span<std::byte> values) {
  ensure(Bytes(std::ssize(values)) == tensor.payload(), "a tensor does not fill its values");
  const auto buffers = buffers_of(tensor, memory_of);
  copy_shared(
      *tensor.layout, row_major(tensor.layout->shape), tensor.type,
      [&](Count buffer) { return buffers[buffer].data(); }, [&](Count) { return values.data(); });
}

}  // namespace tilesim
