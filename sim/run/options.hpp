#pragma once

#include <functional>
#include <vector>

#include "models/core/count.hpp"

namespace tilesim::run {

struct RunOptions {
  bool values = false;  ///< Compute the outputs.
  bool check = false;  ///< Also compare them with the reference, and verify the program's dataflow.
  bool details = false;               ///< Record what happens when.
  std::vector<Count> chosen_tiles{};  ///< With details: the tiles whose every state is recorded.
  /// Receives the number of ops compiled so far, and their total. The simulation begins after the
  /// last.
  std::function<void(Count, Count)> on_progress{};
};

}  // namespace tilesim::run
