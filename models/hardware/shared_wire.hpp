#pragma once

#include <functional>
#include <map>

#include "models/hardware/timeline.hpp"

namespace tilesim::hardware {

/// One direction of a link whose bandwidth is shared evenly: n movements each go at 1/n of its
/// rate. Progress is rounded down to whole cycles whenever n changes.
class SharedWire {
 public:
  explicit SharedWire(Timeline& timeline) : m_timeline(timeline) {}

  /// `alone` is how long the movement would take with the wire to itself.
  void carry(Cycles alone, std::function<void()> on_end);

 private:
  void catch_up();
  void await_next_end();

  Timeline& m_timeline;
  Cycles m_counted_to;
  Cycles m_progress;  ///< Virtual time: the progress of a movement that had always been under way.
  Count m_changes = 0;
  std::multimap<Cycles, std::function<void()>> m_under_way;  ///< By the progress at which they end.
};

}  // namespace tilesim::hardware
