#include "models/compiler/builder/rearrange.hpp"

#include "models/compiler/builder/repeated_copy.hpp"
#include "models/compiler/builder/router.hpp"
#include "models/core/errors.hpp"
#include "models/kernels/elementwise.hpp"
#include "models/tensor/regroup.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler {
namespace {

/// Data travel in the order of the end with the longer runs, which spares that end an on-tile copy.
Copy quickest_copy_of(const Overlap& overlap, VariableId from, VariableId to) {
  Copy copy = copy_of(overlap, from, to);
  if (copy.from.loops.empty() ||
      std::ranges::is_sorted(overlap.loops, std::greater{}, &PairedLoop::to_stride)) {
    return copy;
  }
  Overlap turned = overlap;
  std::ranges::sort(turned.loops, std::greater{}, &PairedLoop::to_stride);
  Copy other = copy_of(turned, from, to);
  return other.to.run > copy.from.run ? other : copy;
}

}  // namespace

std::vector<Copy> copies_between(const Tensor& from, const Tensor& to) {
  ensure(from.type == to.type, "a rearrangement cannot change the type");
  const Overlaps overlaps(*from.layout, *to.layout);
  check_piece_count(overlaps.least_count());
  std::vector<Copy> copies;
  copies.reserve(overlaps.least_count());
  overlaps.for_each([&](const Overlap& overlap) {
    check_piece_count(copies.size());
    copies.push_back(quickest_copy_of(overlap, from.variables[overlap.from_buffer],
                                      to.variables[overlap.to_buffer]));
  });
  return copies;
}

void clear_padding(Builder& builder, const Tensor& tensor, const std::string& phase,
                   bool clears_all) {
  const std::vector<Count> used = used_elements(*tensor.layout);
  std::vector<Launch> launches;
  for (std::size_t i = 0; i < used.size(); ++i) {
    if (const auto [tile, elements] = tensor.layout->buffers[i]; clears_all || used[i] < elements) {
      launches.push_back({tile, kernels::make_vertex(kernels::FillTask{
                                    {tensor.variables[i], 0, elements}, tensor.type})});
    }
  }
  builder.compute(phase, std::move(launches), Activity::Rearranging);
}

void rearrange(Builder& builder, const Tensor& from, const Tensor& to, const std::string& phase) {
  if (repeats_elements(*from.layout)) {
    copy_repeated(builder, from, to, phase);
    return;
  }
  const auto copy = [&](const Tensor& source, const Tensor& target) {
    Router router(builder);
    router.add_wave(copies_between(source, target));
    std::move(router).emit(phase, phase);
  };
  std::optional<Layout> squares = intermediate_layout(*from.layout, *to.layout, builder.tiles());
  if (!squares) {
    copy(from, to);
    return;
  }
  const Tensor intermediate = builder.add_tensor(share(std::move(*squares)), from.type,
                                                 builder.temporary_storage("regrouped"));
  copy(from, intermediate);
  copy(intermediate, to);
}

}  // namespace tilesim::compiler
