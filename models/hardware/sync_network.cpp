#include "models/hardware/sync_network.hpp"

#include <algorithm>

namespace tilesim {

SyncNetwork::SyncNetwork(const sc_core::sc_module_name& name, const Machine& machine,
                         std::span<const TileSet> sets)
    : sc_module(name), m_delay(machine.sync.cycles), m_time(machine.clock), m_due("due") {
  for (const TileSet& set : sets) {
    m_groups.push_back({Rendezvous<Arrivals>(set.size)});
  }
  SC_METHOD(release_due);
  sensitive << m_due;
  dont_initialize();
}

void SyncNetwork::signal(SyncPoint point, Cycles arrival, bool waits) {
  Group& group = m_groups[index(point.set)];
  group.syncs.pass(
      point.number,
      [&](Arrivals& so_far) { so_far = {std::max(so_far.last, arrival), so_far.awaited || waits}; },
      [&](Arrivals all) { complete(group, point.number, all); });
}

[[gnu::noinline]] void SyncNetwork::complete(Group& group, Count number, Arrivals all) {
  if (all.awaited) {
    group.complete = number;
    group.release = {all.last, all.last + m_delay};
    m_due.notify(m_time.start_of(group.release.time) - sc_core::sc_time_stamp());
  }
}

void SyncNetwork::release_due() {
  const Cycles now = m_time.cycle_at(sc_core::sc_time_stamp());
  for (Group& group : m_groups) {
    if (group.release.time <= now && group.released != group.complete) {
      group.released = group.complete;
      if (m_observer) {
        m_observer(group.release);
      }
    }
  }
  m_released.notify();
}

const Release* SyncNetwork::release_of(SyncPoint point) const {
  const Group& group = m_groups[index(point.set)];
  return group.released == point.number ? &group.release : nullptr;
}

Count SyncNetwork::arrivals(SyncPoint point) const {
  return m_groups[index(point.set)].syncs.passed(point.number);
}

}  // namespace tilesim
