#pragma once

#include "sim/run/fitting_settings.hpp"

namespace tilesim::run {

/// The part of `find_fitting_settings` for a run that trains. One change is seldom enough there, so
/// this adds one after another, and tries them together whenever they are predicted to fit.
std::optional<FitTrial> find_fitting_training(
    const input::Job& job, const Result& overflowing,
    const std::function<input::Job(const Assignments&)>& job_with);

}  // namespace tilesim::run
