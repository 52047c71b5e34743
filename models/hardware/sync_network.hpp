#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "models/hardware/kernel.hpp"
#include "models/hardware/rendezvous.hpp"
#include "models/program/program.hpp"

namespace tilesim {

/// Syncs are numbered from 0 in each tile set.
struct SyncPoint {
  TileSetId set{};
  Count number = 0;
};

struct Release {
  Cycles last_arrival;
  Cycles time;
};

/// What a tile sees of the sync network. The default event fires at every release.
class SyncInterface : public virtual sc_core::sc_interface {
 public:
  /// Every tile of the set signals at every sync, with its own clock. Not all of them wait.
  virtual void signal(SyncPoint point, Cycles arrival, bool waits) = 0;

  /// Null until the sync that the tile waits for has been released.
  virtual const Release* release_of(SyncPoint point) const = 0;
};

/// One chip's barriers.
///
/// Parameters: `sync.cycles`.
/// Behaviour:  a sync is released a fixed time after the last tile of its set arrives. Tiles
///             arrive with clocks that run ahead of the kernel's; the release is a kernel event.
class SyncNetwork final : public sc_core::sc_module, public SyncInterface {
 public:
  SyncNetwork(const sc_core::sc_module_name& name, const Machine& machine,
              std::span<const TileSet> sets);

  void signal(SyncPoint point, Cycles arrival, bool waits) override;
  const Release* release_of(SyncPoint point) const override;
  const sc_core::sc_event& default_event() const override { return m_released; }

  /// `observer` is called at each release, before any tile has left the sync.
  void observe(std::function<void(const Release&)> observer) { m_observer = std::move(observer); }

  /// How many tiles have signalled a sync that is still incomplete.
  Count arrivals(SyncPoint point) const;

 private:
  SC_HAS_PROCESS(SyncNetwork);

  struct Arrivals {
    Cycles last;
    bool awaited = false;
  };

  /// A set has one release under way at most: its waiters cannot reach the next sync before it.
  struct Group {
    Rendezvous<Arrivals> syncs;
    Release release{};
    Count complete = -1;
    Count released = -1;
  };

  void complete(Group& group, Count number, Arrivals all);
  void release_due();

  Cycles m_delay;
  TimeBase m_time;
  std::vector<Group> m_groups;
  sc_core::sc_event_queue m_due;
  sc_core::sc_event m_released;
  std::function<void(const Release&)> m_observer;
};

}  // namespace tilesim
