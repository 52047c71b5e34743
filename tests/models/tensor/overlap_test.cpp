#include "models/tensor/overlap.hpp"

#include "tests/support/layouts.hpp"

namespace tilesim {

TEST_CASE("Overlaps of boxes pair the addresses that elements do", "[tensor]") {
  FOR_SEEDS(dice, 300);
  const Shape shape = random_shape(dice, 3, 12);
  const Layout from = random_layout(dice, shape, 4);
  const Layout to = random_layout(dice, shape, 4);

  std::vector<std::pair<Address, Address>> by_elements;
  std::ranges::transform(addresses_of(from), addresses_of(to), std::back_inserter(by_elements),
                         [](Address a, Address b) { return std::pair(a, b); });

  std::vector<std::pair<Address, Address>> by_boxes;
  Overlaps(from, to).for_each([&](const Overlap& overlap) {
    Shape counts;
    for (const PairedLoop& loop : overlap.loops) {
      counts.push_back(loop.count);
    }
    for (Count i = 0; i < element_count(counts); ++i) {
      Address source{overlap.from_buffer, overlap.from_offset};
      Address target{overlap.to_buffer, overlap.to_offset};
      const Counts turns = coordinates_of(i, counts);
      for (std::size_t level = 0; level < turns.size(); ++level) {
        source.second += turns[level] * overlap.loops[level].from_stride;
        target.second += turns[level] * overlap.loops[level].to_stride;
      }
      by_boxes.emplace_back(source, target);
    }
  });
  std::ranges::sort(by_elements);
  std::ranges::sort(by_boxes);
  CHECK(by_boxes == by_elements);
}

}  // namespace tilesim
