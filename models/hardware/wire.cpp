#include "models/hardware/wire.hpp"

#include "models/core/errors.hpp"

namespace tilesim::hardware {

void Wire::reserve(const Request& request, Cycles duration, std::function<void(Cycles)> on_grant) {
  ensure(duration > Cycles(0), "a movement takes no time");
  const Cycles now = m_timeline.now();
  m_reservations.emplace(std::tuple(now, request.chip, request.serial),
                         Reservation{duration, std::move(on_grant)});
  // Only when this cycle is over are all of its reservations known.
  m_timeline.at(now + Cycles(1), [this] { grant_earlier_reservations(); });
}

void Wire::grant_earlier_reservations() {
  while (!m_reservations.empty() &&
         std::get<Cycles>(m_reservations.begin()->first) < m_timeline.now()) {
    const auto reservation = m_reservations.extract(m_reservations.begin());
    const Cycles start = std::max(m_free, std::get<Cycles>(reservation.key()));
    m_free = start + reservation.mapped().duration;
    reservation.mapped().on_grant(start);
  }
}

}  // namespace tilesim::hardware
