#pragma once

#include "models/compiler/ops/with_casts.hpp"

namespace tilesim::compiler {

/// Tells the user in which type the op runs, and what is cast for that.
std::string note_on_casts(const CastOperation& op);

}  // namespace tilesim::compiler
