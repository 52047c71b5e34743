#include "models/hardware/lockstep.hpp"

#include <algorithm>

namespace tilesim::hardware {

void Lockstep::finish(Count chip, TileSetId set, const Release& release, Resume resume) {
  const auto entry = m_finished.try_emplace({chip, set}).first;
  Finished& finished = entry->second;
  for (const auto time :
       {&Release::own_last_arrival, &Release::last_arrival, &Release::time, &Release::end}) {
    finished.latest.*time = std::max(finished.latest.*time, release.*time);
  }
  finished.waiting.push_back(std::move(resume));
  if (std::ssize(finished.waiting) < m_replicas) {
    return;
  }
  const Finished all = std::move(m_finished.extract(entry).mapped());
  for (const Resume& waiting : all.waiting) {
    waiting(all.latest);
  }
}

}  // namespace tilesim::hardware
