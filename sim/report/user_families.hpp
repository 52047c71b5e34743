#pragma once

#include <span>
#include <vector>

#include "models/program/memory/users.hpp"

namespace tilesim::report {

/// The users of a tile's memory whose names differ only in the numbers of layers or repeats.
struct UserFamily {
  std::string name;  ///< With `*` for those numbers, unless it has only one member.
  Bytes bytes{};     ///< Of all its members together.
  Count members = 0;

  /// What follows the name in a list, as in " (24 tensors)". Empty if it has only one member.
  std::string members_text() const;
};

/// Groups users by family, largest first. A layer's number is a part of a name that has only
/// digits and is followed by a slash or a dot, as in "bert/3/w" or ONNX's "layers.3.weight".
std::vector<UserFamily> user_families(std::span<const MemoryUser> users);

}  // namespace tilesim::report
