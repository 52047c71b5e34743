#include "models/hardware/wire.hpp"

#include <algorithm>
#include <span>

#include "models/core/errors.hpp"

namespace tilesim::hardware {

void Wire::reserve(const Request& request, Cycles duration, std::function<void(Cycles)> on_grant) {
  ensure(duration > Cycles(0), "a movement takes no time");
  const Cycles now = m_timeline.now();
  if (m_reservations.empty() || m_reservations.back().cycle() < now) {
    // Only when this cycle is over are all of its reservations known.
    m_timeline.at(now + Cycles(1), [this] { grant_earlier_reservations(); });
  }
  m_reservations.push_back({{now, request.chip, request.serial}, duration, std::move(on_grant)});
}

void Wire::grant_earlier_reservations() {
  const auto end =
      std::ranges::lower_bound(m_reservations, m_timeline.now(), {}, &Reservation::cycle);
  const std::span earlier(m_reservations.begin(), end);
  std::ranges::sort(earlier, {}, &Reservation::order);
  for (const Reservation& reservation : earlier) {
    const Cycles start = std::max(m_free, reservation.cycle());
    m_free = start + reservation.duration;
    reservation.on_grant(start);
  }
  m_reservations.erase(m_reservations.begin(), end);
}

}  // namespace tilesim::hardware
