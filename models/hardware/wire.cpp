#include "models/hardware/wire.hpp"

#include "models/core/errors.hpp"

namespace tilesim {

void Wire::claim(const Request& request, Cycles duration, std::function<void(Cycles)> on_grant) {
  ensure(duration > Cycles(0), "a movement takes no time");
  const Cycles now = m_timeline.now();
  m_claims.emplace(std::tuple(now, request.chip, request.serial),
                   Claim{duration, std::move(on_grant)});
  // Only when this cycle is over are all of its claims known.
  m_timeline.at(now + Cycles(1), [this] { grant_earlier_claims(); });
}

void Wire::grant_earlier_claims() {
  while (!m_claims.empty() && std::get<Cycles>(m_claims.begin()->first) < m_timeline.now()) {
    const auto claim = m_claims.extract(m_claims.begin());
    const Cycles start = std::max(m_free, std::get<Cycles>(claim.key()));
    m_free = start + claim.mapped().duration;
    claim.mapped().on_grant(start);
  }
}

}  // namespace tilesim
