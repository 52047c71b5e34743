#include "models/builder/rearrange.hpp"

#include "models/builder/router.hpp"
#include "models/core/errors.hpp"

namespace tilesim {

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

std::vector<Copy> copies_between(const Tensor& from, const Tensor& to) {
  ensure(from.type == to.type, "a rearrangement cannot change the type");
  std::vector<Copy> copies;
  for_each_overlap(*from.layout, *to.layout, [&](const Overlap& overlap) {
    copies.push_back(
        copy_of(overlap, from.variables[overlap.from_buffer], to.variables[overlap.to_buffer]));
  });
  return copies;
}

void rearrange(Builder& builder, const Tensor& from, const Tensor& to, const std::string& phase) {
  Router router(builder);
  router.add_wave(copies_between(from, to));
  std::move(router).emit(phase, phase);
}

}  // namespace tilesim
