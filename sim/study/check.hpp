#pragma once

#include "sim/study/study.hpp"

namespace tilesim::study {

/// Finds a study's mistakes before anything runs. It loads points until every value of every axis
/// has appeared in a valid one. It throws an InputError for a value that never does, and for a
/// formula or measurement with an unknown name. A fault that only some combinations have is
/// reported in their rows.
void check_study(const Study& study);

}  // namespace tilesim::study
