#pragma once

#include <functional>
#include <map>
#include <vector>

#include "models/hardware/sync_network.hpp"

namespace tilesim::hardware {

/// Keeps the replicas in step: a transfer ends on all of them when it has ended on the last. They
/// run the same program, so each then has the same timing, and one can stand for the others.
class Lockstep {
 public:
  using Resume = std::function<void(const Release&)>;

  /// `replicas` counts those whose chips are built.
  explicit Lockstep(Count replicas) : m_replicas(replicas) {}

  bool has_one_replica() const { return m_replicas == 1; }

  /// `chip` counts within the replica. When all have finished, each is resumed with the latest
  /// times.
  void finish(Count chip, TileSetId set, const Release& release, Resume resume);

 private:
  struct Finished {
    Release latest{};
    std::vector<Resume> waiting;
  };

  Count m_replicas;
  std::map<std::pair<Count, TileSetId>, Finished> m_finished;
};

}  // namespace tilesim::hardware
