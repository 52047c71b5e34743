#pragma once

#include "models/compiler/ops/with_casts.hpp"

namespace tilesim::compiler {

/// A note for the report that says in which type the op runs, and what is cast.
std::string note_on_casts(const CastOperation& op);

}  // namespace tilesim::compiler
