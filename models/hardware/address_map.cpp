#include "models/hardware/address_map.hpp"

namespace tilesim::hardware {
namespace {

/// Buffers start on a cache line, as a runtime would place them.
constexpr Count buffer_alignment = 64;

}  // namespace

std::map<AddressMap::Resource, Bytes> AddressMap::resource_sizes(
    std::span<const Program> programs) const {
  std::map<Resource, Bytes> sizes;
  for (Count chip = 0; chip < std::ssize(programs); ++chip) {
    for (const std::shared_ptr<Action>& action : programs[chip].actions) {
      const auto* transfer = std::get_if<Transfer>(&action->content);
      if (transfer == nullptr || transfer->is_between_chips()) {
        continue;
      }
      for (const Movement& movement : transfer->movements) {
        for (Count slot = 0; slot < movement.slots; ++slot) {
          Bytes& size = sizes[{space_of(movement.medium, chip), movement.resource + slot}];
          size = std::max(size, movement.tensor.payload());
        }
      }
    }
  }
  return sizes;
}

AddressMap::AddressMap(const Deployment& deployment, bool is_attached)
    : m_is_attached(is_attached) {
  std::map<Space, Count> next_address;
  for (const auto& [resource, size] : resource_sizes(deployment.programs)) {
    const auto [space, number] = resource;
    const bool has_one_copy =
        is_of_one_chip(space.first) ||
        (space.first == Medium::Host && deployment.streams[number].is_broadcast);
    const Count stride = round_up(size.count(), buffer_alignment);
    Count& next = next_address[space];
    m_ranges[resource] = {next, has_one_copy ? 0 : stride};
    next = checked_sum(next, checked_product(stride, has_one_copy ? 1 : deployment.replicas));
  }
}

Count AddressMap::address_of(Medium medium, Count resource, Count replica, Count chip) const {
  if (medium == Medium::Link) {
    return 0;
  }
  const Range& range = m_ranges.at({space_of(medium, chip), resource});
  return range.base + replica * range.replica_stride;
}

}  // namespace tilesim::hardware
