#pragma once

#include "sim/study/study.hpp"

namespace tilesim {

/// Loads points, without running them, until each value of each axis has been in a sound one.
/// Throws an InputError for a value that is in none, and for a column or a measurement that names
/// nothing. A fault that only some combinations have is left to their rows.
void check_study(const Study& study);

}  // namespace tilesim
