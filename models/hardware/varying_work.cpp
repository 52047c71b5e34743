#include "models/hardware/varying_work.hpp"

#include <utility>

#include "models/core/stretches.hpp"
#include "models/hardware/barrel.hpp"

namespace tilesim::hardware {

VaryingWork::VaryingWork(const Compute& compute, const TileParameters& tile) : m_parameters(tile) {
  for_each_stretch(std::span(compute.launches), &Launch::tile, [&](std::span<const Launch> own) {
    const auto* keyed = dynamic_cast<const KeyedVertex*>(own.front().vertex.get());
    m_tiles.push_back({index(own.front().tile), own, own.size() == 1 ? keyed : nullptr});
  });
}

Cycles VaryingWork::cycles_of(const TileWork& work, Count iteration, Counters& counters) {
  const std::optional<Count> key =
      work.keyed != nullptr ? work.keyed->work_key(iteration) : std::nullopt;
  if (!key) {
    return compute_set_cycles(work.launches, m_parameters, counters, iteration);
  }
  if (*key >= std::ssize(m_known) || !m_known[*key]) [[unlikely]] {
    learn(*key, work, iteration);
  }
  Known& known = *m_known[*key];
  if (known.uses++ == 0) {
    m_used.push_back(&known);
  }
  return known.cycles;
}

void VaryingWork::learn(Count key, const TileWork& work, Count iteration) {
  m_known.resize(std::max(std::ssize(m_known), key + 1));
  m_known[key] = std::make_unique<Known>();
  Known& known = *m_known[key];
  known.cycles = compute_set_cycles(work.launches, m_parameters, known.counters, iteration);
}

void VaryingWork::count_uses(Counters& counters) {
  for (Known* known : m_used) {
    counters.add(known->counters, std::exchange(known->uses, 0));
  }
  m_used.clear();
}

}  // namespace tilesim::hardware
