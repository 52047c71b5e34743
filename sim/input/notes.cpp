#include "sim/input/notes.hpp"

#include <set>

namespace tilesim::input {

void add_notes(Job& job, const std::vector<std::string>& notes) {
  std::vector<std::string>& all = job.workload.schedule.notes;
  std::set<std::string> seen(all.begin(), all.end());
  for (const std::string& note : notes) {
    if (seen.insert(note).second) {
      all.push_back(note);
    }
  }
}

}  // namespace tilesim::input
