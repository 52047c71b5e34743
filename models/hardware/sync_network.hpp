#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "models/hardware/rendezvous.hpp"
#include "models/hardware/timeline.hpp"
#include "models/program/program.hpp"

namespace tilesim::hardware {

/// Identifies one sync. Each tile set numbers its syncs from 0.
struct SyncPoint {
  TileSetId set{};
  Count number = 0;
};

/// The statement at which a tile waits, and its sync.
struct SyncWait {
  StatementId statement{};
  SyncPoint sync;
};

/// The times of a completed sync. `time` is when its tiles are released.
struct Release {
  Cycles own_last_arrival;  ///< When the last tile of this chip arrived.
  Cycles last_arrival;      ///< When the last tile of any participating chip arrived.
  Cycles time;
  Cycles end;  ///< When the transfer that follows ends, or else `time`.
};

/// What a tile sees of the sync network. The default event fires at every release.
class SyncInterface : public virtual sc_core::sc_interface {
 public:
  /// Every tile of the set signals at every sync, with its own clock. Not all of them wait.
  virtual void signal(SyncPoint point, StatementId statement, Cycles arrival, bool waits) = 0;

  /// The signals of all the tiles of the set at once, for a sync that some of them wait for.
  virtual void signal_for_all(SyncPoint point, StatementId statement, Cycles last_arrival) = 0;

  /// Every tile of the set waits for the others, but no simulated time passes: each keeps its own
  /// clock. It lets the chip see all the tiles at one point of the program.
  virtual void pause(SyncPoint point, StatementId statement) = 0;

  /// Null until the sync that the tile waits for has been released.
  virtual const Release* release_of(SyncPoint point) const = 0;

  /// Fires at the releases of one set only.
  virtual const sc_core::sc_event& event_of(TileSetId set) const = 0;
};

/// One chip's barriers.
///
/// Parameters: `sync.cycles`.
/// Behaviour:  a sync is released a fixed time after the last tile of its set arrives. Tiles
///             arrive with clocks that run ahead of the kernel's; the release is a kernel event.
///             A sync that reaches beyond the chip is held from then until it is resumed.
class SyncNetwork final : public sc_core::sc_module, public SyncInterface {
 public:
  /// A hook that is called when a release is due. It returns true to hold the sync, and must then
  /// call `resume` later.
  using ReleaseHook = std::function<bool(StatementId, TileSetId, const Release&)>;

  SyncNetwork(const sc_core::sc_module_name& name, const Machine& machine, Timeline& timeline,
              std::span<const TileSet> sets, ReleaseHook hook);

  void signal(SyncPoint point, StatementId statement, Cycles arrival, bool waits) override;
  void signal_for_all(SyncPoint point, StatementId statement, Cycles last_arrival) override;
  void pause(SyncPoint point, StatementId statement) override;
  const Release* release_of(SyncPoint point) const override;
  const sc_core::sc_event& default_event() const override { return m_released; }
  const sc_core::sc_event& event_of(TileSetId set) const override { return m_events[index(set)]; }

  void resume(TileSetId set, const Release& release);

  /// How many tiles have signalled a sync that is still incomplete.
  Count arrivals(SyncPoint point) const;

 private:
  struct Arrivals {
    Cycles last;
    bool awaited = false;
  };

  /// The state of one tile set. At most one release is pending, since waiting tiles cannot reach
  /// the next sync.
  struct Group {
    Rendezvous<Arrivals> syncs;
    Release release{};
    Count complete = -1;
    Count released = -1;
  };

  void release_at(SyncPoint point, StatementId statement, const Release& release);

  Cycles m_delay;
  Timeline& m_timeline;
  ReleaseHook m_release_hook;
  std::vector<Group> m_groups;
  std::deque<sc_core::sc_event> m_events;  ///< By set.
  sc_core::sc_event m_released;
};

}  // namespace tilesim::hardware
