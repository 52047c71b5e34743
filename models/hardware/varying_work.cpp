#include "models/hardware/varying_work.hpp"

#include <algorithm>
#include <utility>

#include "models/core/errors.hpp"
#include "models/core/stretches.hpp"
#include "models/hardware/barrel.hpp"

namespace tilesim::hardware {
namespace {

const WorkKeys* keys_of(const Launch& launch) {
  const auto* keyed = dynamic_cast<const KeyedVertex*>(launch.vertex.get());
  return keyed != nullptr ? keyed->work_keys() : nullptr;
}

/// The launches of a compute set with keys, in the order of those.
std::vector<std::span<const Launch>> by_position(const Compute& compute) {
  std::vector<std::span<const Launch>> launches(compute.launches.size());
  for (const Launch& launch : compute.launches) {
    ensure(
        keys_of(launch) == keys_of(compute.launches.front()) && compute.on(launch.tile).size() == 1,
        "the keys of a vertex do not cover its compute set");
    launches.at(dynamic_cast<const KeyedVertex&>(*launch.vertex).position()) = {&launch, 1};
  }
  return launches;
}

}  // namespace

VaryingWork::VaryingWork(const Compute& compute, const TileParameters& tile)
    : m_parameters(tile), m_work_keys(keys_of(compute.launches.front())) {
  if (m_work_keys != nullptr) {
    m_launches = by_position(compute);
  } else {
    for_each_stretch(std::span(compute.launches), &Launch::tile,
                     [&](std::span<const Launch> own) { m_launches.push_back(own); });
  }
  for (const std::span<const Launch> own : m_launches) {
    m_tiles.push_back(own.front().tile);
  }
  m_keys.resize(m_tiles.size());
  m_cycles.resize(m_tiles.size());
}

std::span<const Cycles> VaryingWork::run(Count iteration, Counters& counters) {
  if (m_work_keys != nullptr) {
    look_up(iteration, counters);
    return m_cycles;
  }
  for (std::size_t i = 0; i < m_launches.size(); ++i) {
    m_cycles[i] = compute_set_cycles(m_launches[i], m_parameters, counters, iteration);
  }
  return m_cycles;
}

void VaryingWork::look_up(Count iteration, Counters& counters) {
  (*m_work_keys)(iteration, m_keys);
  m_known.resize(std::max<std::size_t>(m_known.size(), std::ranges::max(m_keys) + 1));
  std::vector<KnownWork*> used;
  for (std::size_t i = 0; i < m_keys.size(); ++i) {
    KnownWork& work = m_known[m_keys[i]];
    if (work.uses++ == 0) [[unlikely]] {
      learn(work, m_launches[i], iteration);
      used.push_back(&work);
    }
    m_cycles[i] = work.cycles;
  }
  for (KnownWork* work : used) {
    counters.add(*work->counters, std::exchange(work->uses, 0));
  }
}

/// Times work, unless its key has been met before.
void VaryingWork::learn(KnownWork& work, std::span<const Launch> launches, Count iteration) const {
  if (!work.counters) {
    work.counters = std::make_unique<Counters>();
    work.cycles = compute_set_cycles(launches, m_parameters, *work.counters, iteration);
  }
}

}  // namespace tilesim::hardware
