#pragma once

#include <deque>

#include "sim/input/imports.hpp"

namespace tilesim {

/// A workload's tensors and ops, with those of the files that it calls.
struct Expansion {
  std::vector<Scoped> tensors;
  std::vector<Scoped> ops;
  std::vector<std::pair<std::string, Alias>> aliases;
  std::vector<DeclaredOutput> outputs;
  std::deque<Setting> settings;  ///< All that the fields refer to, beside the document.
};

/// Refuses keys that no workload has.
void check_workload_keys(const Field& document);

/// The document's params are substituted already.
Expansion expand_calls(const Field& document, Imports& imports);

}  // namespace tilesim
