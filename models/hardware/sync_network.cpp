#include "models/hardware/sync_network.hpp"

#include <algorithm>

namespace tilesim::hardware {

SyncNetwork::SyncNetwork(const sc_core::sc_module_name& name, const Machine& machine,
                         Timeline& timeline, std::span<const TileSet> sets, ReleaseHook hook)
    : sc_module(name),
      m_delay(machine.sync.cycles),
      m_timeline(timeline),
      m_release_hook(std::move(hook)),
      m_events(sets.size()) {
  for (const TileSet& set : sets) {
    m_groups.push_back({Rendezvous<Arrivals>(set.size)});
  }
}

void SyncNetwork::signal(SyncPoint point, StatementId statement, Cycles arrival, bool waits) {
  m_groups[index(point.set)].syncs.pass(
      point.number,
      [&](Arrivals& so_far) { so_far = {std::max(so_far.last, arrival), so_far.awaited || waits}; },
      [&](Arrivals all) {
        if (all.awaited) {
          signal_for_all(point, statement, all.last);
        }
      });
}

[[gnu::noinline]] void SyncNetwork::signal_for_all(SyncPoint point, StatementId statement,
                                                   Cycles last_arrival) {
  const Cycles time = last_arrival + m_delay;
  release_at(point, statement, {last_arrival, last_arrival, time, time});
}

void SyncNetwork::pause(SyncPoint point, StatementId statement) {
  const auto release_now = [&](Arrivals /*all*/) {
    const Cycles now = m_timeline.now();
    release_at(point, statement, {now, now, now, now});
  };
  m_groups[index(point.set)].syncs.pass(point.number, [](Arrivals& /*so_far*/) {}, release_now);
}

void SyncNetwork::release_at(SyncPoint point, StatementId statement, const Release& release) {
  m_groups[index(point.set)].complete = point.number;
  m_timeline.at(release.time, [this, statement, set = point.set, release] {
    if (!m_release_hook(statement, set, release)) {
      resume(set, release);
    }
  });
}

void SyncNetwork::resume(TileSetId set, const Release& release) {
  Group& group = m_groups[index(set)];
  group.release = release;
  group.released = group.complete;
  m_released.notify();
  m_events[index(set)].notify();
}

const Release* SyncNetwork::release_of(SyncPoint point) const {
  const Group& group = m_groups[index(point.set)];
  return group.released == point.number ? &group.release : nullptr;
}

Count SyncNetwork::arrivals(SyncPoint point) const {
  return m_groups[index(point.set)].syncs.passed(point.number);
}

}  // namespace tilesim::hardware
