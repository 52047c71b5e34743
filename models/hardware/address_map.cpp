#include "models/hardware/address_map.hpp"

namespace tilesim::hardware {
namespace {

/// Buffers start on a cache line, as a runtime would place them.
constexpr Count buffer_alignment = 64;

std::map<std::pair<Medium, Count>, Bytes> resource_sizes(std::span<const Program> programs) {
  std::map<std::pair<Medium, Count>, Bytes> sizes;
  for (const Program& program : programs) {
    for (const std::shared_ptr<Action>& action : program.actions) {
      const auto* transfer = std::get_if<Transfer>(&action->content);
      if (transfer == nullptr || transfer->is_between_chips()) {
        continue;
      }
      for (const Movement& movement : transfer->movements) {
        for (Count slot = 0; slot < movement.slots; ++slot) {
          Bytes& size = sizes[{movement.medium, movement.resource + slot}];
          size = std::max(size, movement.tensor.payload());
        }
      }
    }
  }
  return sizes;
}

}  // namespace

AddressMap::AddressMap(const Deployment& deployment) {
  std::map<Medium, Count> next_address;
  for (const auto& [resource, size] : resource_sizes(deployment.programs)) {
    const auto [medium, number] = resource;
    const bool is_shared = medium == Medium::Host && deployment.streams[number].is_broadcast;
    const Count stride = round_up(size.count(), buffer_alignment);
    Count& next = next_address[medium];
    m_ranges[resource] = {next, is_shared ? 0 : stride};
    next = checked_sum(next, checked_product(stride, is_shared ? 1 : deployment.replicas));
  }
}

Count AddressMap::address_of(Medium medium, Count resource, Count replica) const {
  if (medium == Medium::Link) {
    return 0;
  }
  const Range& range = m_ranges.at({medium, resource});
  return range.base + replica * range.replica_stride;
}

}  // namespace tilesim::hardware
