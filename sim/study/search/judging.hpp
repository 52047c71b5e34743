#pragma once

#include <set>

#include "sim/study/search/observation.hpp"
#include "sim/study/sweep.hpp"

/// A point's standing under a study's objective and constraints. The study must have an objective.
namespace tilesim::study {

/// Which of "area" and "energy" the objective and the constraints use, if only through columns.
std::set<std::string_view> optional_models_in_goal(const Study& study);

/// Judges a point by its swept values and its machine's figures, without loading its workload.
Preview preview_point(const Study& study, Count index);

Observation observe_point(const Study& study, const FinishedPoint& finished);

}  // namespace tilesim::study
